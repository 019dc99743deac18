def f(*a):
 p=[0]
 for x in a:p+='',;print(i:=p.index(x*(x in p)));p[i]=x*(x>p[i])