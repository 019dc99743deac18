def f(s):
 w=s.find('\n')+1;t=' '*-~w+s
 for c in s:print(sum(d>c==' 'for j in{0,w,w+w}for d in t[j:j+3])or c,end='');a,*t=t