l='',;x=.48
while 1:l+=l[int(x)]+"''ss  mfoatthheerr"[x%1>.618::2],;x+=.618;print(l[-1][3:])