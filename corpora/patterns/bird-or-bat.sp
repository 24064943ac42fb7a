// One step of deduction, and one of abduction (Wolff 1999, Figs 8 and 9)
// try: spr align bird-or-bat "Tweety canfly"
// The paper prints only part of these patterns and none of their frequencies, which are ours.
//: {"coding": "sp61"}
bird name #name canfly wings feathers beak crop lays_eggs #bird (400)
bat name #name fur canfly eats_insects #bat (200)
name Tweety #name (300)
name George #name (500)
name Susan #name (400)
