// A sentence with two parses: what fruit flies like, or how fruit flies
// try: spr align ambiguity "fruit flies like a banana" --top 2
S s1 A #A N #N V #V NP #NP #S (600)
S s2 N #N V #V P #P NP #NP #S (400)
NP D #D N #N #NP (1000)
A fruit #A (600)
N n1 fruit #N (400)
N n2 flies #N (600)
N n3 banana #N (1000)
V v1 flies #V (400)
V v2 like #V (600)
P like #P (400)
D a #D (1000)
