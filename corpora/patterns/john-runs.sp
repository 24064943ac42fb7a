// A grammar of four sentences, as patterns (Wolff 1999, Figs 3 and 4)
// try: spr align john-runs "j o h n r u n s"
// The code of a sentence gives it back: spr align john-runs "S 0 1 #S"
//: {"coding": "sp61"}
S N #N V #V #S (1000)
N 0 j o h n #N (300)
N 1 s u s a n #N (700)
V 0 w a l k s #V (650)
V 1 r u n s #V (350)
