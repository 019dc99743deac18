def f(*a,m=0,**d):
 for x in a:b=d.get(x)or~m&m+1;m^=b;d[x]=b&m;print(len(bin(b))-2)