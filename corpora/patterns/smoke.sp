// Smoke and what causes it (Wolff 1999, Table 2)
// try: spr align smoke smoke
//: {"coding": "sp61"}
clouds black rain (15,000)
dangerous fire smoke (500)
heating fire smoke (7,000)
tobacco fire smoke (10,000)
fog smoke (2,000)
stage smoke (100)
thunder lightning (5,000)
strawberries cream (1,500)
