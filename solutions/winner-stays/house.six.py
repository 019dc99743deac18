w=3
for c in input():w=6-w-int(c)
print(w)