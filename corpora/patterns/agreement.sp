// Number agreement, as patterns that cut across a parse
// try: spr align agreement "the dogs bark"
// The last two patterns tie the number of the sentence to those of its noun and its verb.
S Num ; NP #NP V #V #S (1000)
NP D #D N #N #NP (1000)
D the #D (1000)
N Ns n1 dog #N (350)
N Ns n2 cat #N (250)
N Np n3 dogs #N (250)
N Np n4 cats #N (150)
V Vs v1 barks #V (300)
V Vs v2 sleeps #V (300)
V Vp v3 bark #V (200)
V Vp v4 sleep #V (200)
Num SNG ; Ns Vs (600)
Num PL ; Np Vp (400)
