// A decision network for faults in a car engine (Wolff 1999, Figs 10 and 11)
// try: spr align car-faults "Start no no yes no"
// Questions:  1 Does the starter turn the engine?   2 Briskly?   3, 15 Is the battery flat?
//   5 Are the connections good?   6 Does the engine start?   8 Are the spark plugs OK?
//   10 Does it run smoothly?   11 Is there fuel in the tank?
// Advice:  4 Recharge the battery.   9 Repair the connections.   12 Replace the carburettor.
//   13 Put fuel in.   14 The engine is OK.   16, 17 Replace the starter.   18 Replace the plugs.
//: {"coding": "sp61"}
Start 1 (3600)
1 yes 2 (2400)
2 yes 6 (1900)
6 yes 10 (700)
10 yes 14 (500)
10 no 12 (200)
6 no 11 (1200)
11 yes 12 (300)
11 no 13 (900)
2 no 15 (500)
15 yes 4 (400)
15 no 16 (100)
1 no 3 (1200)
3 yes 4 (800)
3 no 5 (400)
5 yes 8 (300)
8 yes 17 (100)
8 no 18 (200)
5 no 9 (100)
