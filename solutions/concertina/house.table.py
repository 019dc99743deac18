a=['']*2*(p:=61)
for c in input():
 if'z'<c:p=~p
 else:a[abs(p:=p+1)]=c
print(*a,sep='')