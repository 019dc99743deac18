k=1
for c in'亇亓亚亦伂伓佹俔'*3:k*=10;print(*str(ord(c)*k%999))