import re
lambda s:[*'😐👎👍','¯\_(ツ)_/¯'][not(a:=re.search)('happy|good|passed',s,2)::2][not a('test|fail|homework',s,2)]