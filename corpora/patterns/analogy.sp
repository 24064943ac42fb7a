// A geometric analogy: A is to B as C is to which? (Wolff 1999, Figs 17 and 18)
// try: spr align analogy "A small circle inside large triangle ; B large circle above small triangle #"
//: {"coding": "sp61"}
C1 small square inside large ellipse ; D small square inside large circle #
C2 small square inside large ellipse ; E large square above small ellipse #
C3 small square inside large ellipse ; F small circle left-of large square #
C4 small square inside large ellipse ; G small ellipse above large triangle #
