l=r=''
for c in input()[::-1]:l,r=[l[1:],r,(l+c)[0]+r,l][c>'z'::2]
print(l[::-1]+r)