n=1
while n:=n+1:n&n*2or print(bin(n).translate(["'s mother","'s father"]*25)[22:])