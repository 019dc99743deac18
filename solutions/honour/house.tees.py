a=input().split();i=0
for _ in a[0]:a.sort(key=lambda c:c[i]);i+=1
print(a[0][0])