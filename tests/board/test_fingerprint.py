"""Which sources are the same but for names and layout."""

import zlib

import pytest

from harness import Entry
from harness.board.fingerprint import fingerprint
from harness.entry.entry import with_content
from harness.puzzle.rules import Rules

PACKED = f"import zlib;exec(zlib.decompress({zlib.compress(b'x=input();print(x[::-1])')}))"
SHARED = f"import zlib,re,os;exec(zlib.decompress({zlib.compress(b're.sub')}))"

# Sources in one list are the same, and differ from those in every other list.
PYTHON = [
    ["lambda s:s[::-1]", "f=lambda text: (text[ : : -1])  # mine", "lambda id:id[::-1]"],
    ["s=input();print(s[::-1])", "line = input()\r\n\r\nprint(line[::-1])\r\n", PACKED],
    ["print(input()[::-1])", 'exec(bytes("牰湩⡴湩異⡴嬩㨺ㄭ⥝","u16")[2:])'],
    ["exit(input()[::-1])"],
    ["lambda s:[s for s in s]", "lambda a:[c for c in a]"],
    ["lambda s:[s for c in s]"],
    ["lambda s:[(t:=c)for c in s]+[t]", "lambda a:[(b:=d)for d in a]+[b]"],
    ["lambda a,b:a-b", "lambda b,a:b-a"],
    ["lambda a,b:b-a"],
    ["lambda s,e=max:e(s)", "lambda s,max=max:max(s)"],
    ["lambda s,e=min:e(s)"],
    ["f=lambda s,n=0:s and f(s[1:],n=1)", "g=lambda t,k=0:t and g(t[1:],k=1)"],
    ["for c in'ab':print(c,end='')", 'for x in "ab":\n\tprint(x, end="")'],
    ["for c in'ab':print(c,sep='')"],
    ["for c in'ba':print(c,end='')"],
    ["def f(s):global n;n=s\nprint(n)", "def g(t):\n  global m\n  m = t\nprint(m)"],
    ["import re as r;r.sub", "import re as x\nx.sub"],
    ["import re as r;r.subn"],
    ["import re,os;re.sub", "import os\nimport re\nre.sub"],
    ["import re;re.sub", SHARED],
    ["re.sub"],
    ["import re,os;os.sub"],
    ["lambda s:" + "-(s+" * 40 + "s" + ")" * 40, "lambda t:" + "-(t+" * 40 + "(t)" + ")" * 40],
    ["from math import*;e"],
    ["from math import*;pi"],
    ["a=1;exec('b=a;a+=b;'*9)", 'x=1\nexec("y=x;x+=y;" * 9)'],
    *([f"exec('print(\"{c}\",i);'*9)"] for c in "ab"),
    *([f"lambda s:eval(s.replace('{c}','*'))"] for c in "xy"),
    *([f"lambda n:eval('1+%{c}'%n)"] for c in "do"),
    *([f"class A:\n def __{name}__(s):1"] for name in ("pos", "neg")),
    ['a=1;exec(\'print(f"{a}","a")\')', 'b=1;exec(\'print(f"{b}","a")\')'],
    ["lambda s:f'{s:>9}'", 'lambda t:f"{t:>9}"'],
    ["lambda s:1if'{'in s else 2", "lambda s: (1 if '{' in s else 2)"],
    ["lambda s:1"],
    ["lambda s:1."],
    ["lambda s:True"],
    ["lambda s:'1'"],
    ["lambda s:0x" + "f" * 9000],
    # The rest needs Python 3.12 or later.
    ['lambda s:f"{s+"a"+s}"', 'lambda text : f"{text+"a"+text}" # mine'],
    ['lambda s:f"{s+"c"+s}"'],
    ['lambda s:f"{s+"a"*2}"'],
    ["lambda s:f'{\"\\n\"+s}'", "lambda x: f'{\"\\n\"+x}'"],
    ["type T=int\nfor a,b in x:print(a)", "type U = int\nfor one, two in x:\n  print(one)"],
    ["type T=int\nfor a,b in x:print(b)"],
    ["type T=int\nfor a,b in x:exit(a)"],
    *([f"type T=int\nlambda s,e={name}:e(s)"] for name in ("min", "max")),
    *([f"type T=int\nprint(1,{name}='')"] for name in ("end", "sep")),
    *([f"type T=int\nsorted(map({name},s),key=f)"] for name in ("int", "ord")),
    *([f"type T=int\nprint('{{{c}}}')"] for c in "ab"),
]
JAVASCRIPT = [
    ["s=>[...s].reverse().join``", "text => [ ...text ].reverse().join`` ; // mine"],
    ["s=>[...s].sort().join``"],
    ["(a,b)=>`${a}${b}`", "(one, two) => /* mine */ `${one}${two}`"],
    ["(a,b)=>`${b}${a}`"],
    ["g=>g.replace(/a/g,'')", 's => s.replace( /a/g, "" )'],
    ["g=>g.replace(/b/g,'')"],
    ["n=>eval('for(i=0;i<n;)i++')", "m=>eval('for(j=0;j<m;)j++')"],
    ["function f(s){for(c of s)return c}", "function g(all) {\n for (x of all) return x;\n}"],
    ["s=>parseInt(s)"],
    ["s=>Number(s)"],
    *([f"(s,f={name})=>f(s)"] for name in ("parseInt", "Number")),
    *([f"f={name},n=1"] for name in ("parseInt", "Number")),
    *([f"s=>({{{key}:1}})[s]"] for key in "ab"),
    *([f"s=>s+'${{{c}}}'"] for c in "ab"),
    *([f"s=>s.split({by})"] for by in ("/a/", "'a'")),
    *([f"(a,b)=>a{signs}+b"] for signs in ("++", "+ +")),
    ["for(i=9;i--;)f(i)", "for (left = 9; left--; )\n  f(left);"],
    ["for(i=9;;i--)f(i)"],
]
POWERSHELL = [
    ['$s=read-host;"$s!"', '$line = Read-Host # mine\n"$line!"'],
    ['$s=read-host;"$s?"'],
    *([f"1..9|%{{${c}}}"] for c in "_a"),
]


def of(source, language):
    return fingerprint(with_content(Entry("", "", "", language), source.encode(), Rules()))


@pytest.mark.parametrize(
    ("language", "groups"),
    [("python", PYTHON), ("javascript", JAVASCRIPT), ("powershell", POWERSHELL)],
)
def test_only_names_and_layout_are_forgiven(language, groups):
    found = {}
    for source in (source for group in groups for source in group):
        found.setdefault(of(source, language), []).append(source)
    assert list(found.values()) == groups


def test_newer_syntax_is_read_alike_whether_or_not_it_parses_here():
    """As a tree, the brackets would not count."""
    for source in "type T=%s", 'f"{"a"}",%s', "f'{\"\\n\"}',%s", "f'{1#\n}',%s", "t'',%s":
        assert of(source % "1", "python") != of(source % "(1)", "python")


@pytest.mark.parametrize("language", ["python", "javascript", "other"])
def test_any_source_has_one(language):
    pieces = "(", "a,", '\\"', "-", "1+", "for ", "(/", "/*", "\0", "'{", "f'{", "f'"
    assert len({of(piece * 9000 + "1", language) for piece in pieces}) == len(pieces)
