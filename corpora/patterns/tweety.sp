// Birds fly by default, but penguins do not (Wolff 1999, Figs 14 and 15)
// try: spr align tweety "bird Tweety"
//: {"coding": "sp61"}
bird description name #name structure wings #wings feathers beak crop #structure function canfly #canfly lays_eggs #function #description #bird (30000)
bird swallow description wings pointed #wings canfly yes #canfly #description #swallow #bird (700)
bird penguin description wings stubby #wings canfly no #canfly #description #penguin #bird (400)
bird canfly yes #canfly #bird (15000)
name Tweety #name (300)
name John #name (500)
name Tibby #name (400)
