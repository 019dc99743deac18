n=647
for c in'󽼯𒿌􎿼𓍜𧌖􄥧䶋🢆'*3:n+=1;print(*str(ord(c)%n))