// Rules chained through a framework of numbered slots (Wolff 1999, Figs 12 and 13)
// try: spr align arson "accused petrol smoke the-barn"
//: {"coding": "sp61"}
4 fire 5 8 smoke 9 (500)
3 destroy 4 fire 5 (100)
4 fire 5 matches 6 petrol 7 (300)
1 black-clouds 2 7 rain 8 (2000)
1 black-clouds 2 cold 3 9 snow 10 (1000)
3 destroy 4 10 the-barn 11 (1)
1 2 3 4 5 6 7 8 9 10 11 (7000)
