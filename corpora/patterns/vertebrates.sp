// Attributes inherited down a class hierarchy (Wolff 1999, Figs 6 and 7)
// try: spr align vertebrates "description name Tibs #name purrs #description"
//: {"coding": "sp61"}
vertebrate description name #name head #head body backbone #body legs #legs blood #blood covering #covering food #food other_features #other_features #description #vertebrate (104700)
vertebrate reptile description blood cold #blood covering scaly #covering #description #reptile #vertebrate (35000)
vertebrate bird description head beak #head blood warm #blood covering feathers #covering #description #bird #vertebrate (40000)
vertebrate mammal description blood warm #blood covering fur #covering #description #mammal #vertebrate (29700)
mammal marsupial description other_features born_small #other_features #description #marsupial #mammal (700)
mammal cetacean description other_features fish_shape live_in_water #other_features #description #cetacean #mammal (15000)
mammal carnivore description food flesh_eating #food #description #carnivore #mammal (1400)
carnivore cat description other_features retractile_claws purrs #other_features #description #cat #carnivore (600)
carnivore dog description other_features barks #other_features #description #dog #carnivore (800)
