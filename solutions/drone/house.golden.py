l='',;x=.48
while 1:l+=l[int(x)]+["'s mother","'s father"][x%1>.618],;x+=.618;print(l[-1][3:])