a='';p=0
for w in input()[::-1].split('|'):a,p=(a+w[p:])[::-1],len(a+w)-p
print(a)