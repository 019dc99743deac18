a=n=0
for c in input():a=n-a+(c>'.');n+=a>n
print(n)