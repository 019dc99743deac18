s='####....'*2+'##..'*4;k=0
for c in s:k+=1;print(''.join([c,d][(k:=k+1)&2>0]for d in s*2))