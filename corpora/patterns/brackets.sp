// The grammar of john-runs in Wolff's later style, with angle brackets
// try: spr align brackets "j o h n r u n s"
< S < N > < V > > (1000)
< N 0 j o h n > (300)
< N 1 s u s a n > (700)
< V 0 w a l k s > (650)
< V 1 r u n s > (350)
