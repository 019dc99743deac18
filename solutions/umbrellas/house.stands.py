a=b=0
for c in input():r=c>'.';a,b=b+r,a-r*(a>0)
print(a+b)