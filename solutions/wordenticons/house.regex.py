import re
s=input()
s+=s[::-1]
for a in s:b=re.sub;print(b('\w','|',b(f'[{a}-z]','―',s.replace(a,' '))))