// A recursive grammar: one pattern appears in several rows
// try: spr align recursion "the very very very old dog barks"
S NP #NP V #V #S (1000)
NP the A #A N #N #NP (1000)
A a1 very A #A #A (300)
A a2 old #A (600)
A a3 small #A (400)
N n1 dog #N (700)
N n2 cat #N (300)
V v1 barks #V (500)
V v2 sleeps #V (500)
