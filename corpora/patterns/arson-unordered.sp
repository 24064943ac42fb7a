// The arson rules as bags, with no framework pattern and no service symbols (after Wolff 1999, §10)
// try: spr align arson-unordered "accused petrol smoke the-barn" --unordered
fire smoke (500)
fire destroy (100)
petrol matches fire (300)
black-clouds rain (2000)
black-clouds cold snow (1000)
destroy the-barn (1)
