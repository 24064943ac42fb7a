// Illnesses that each inherit signs from two classes; the frequencies are made up
// try: spr align diagnosis fever cough --unordered

// Classes and their signs
infection fever fatigue (3000)
chest-disease cough breathless (1500)
allergy itch (2500)
gut-disease nausea cramps (2000)

// Illnesses, their two parents and their own signs
pneumonia infection chest-disease chest-pain (600)
asthma allergy chest-disease wheeze (500)
gastroenteritis infection gut-disease diarrhoea (900)
food-allergy allergy gut-disease hives (300)

// Everyone else
well (90000)
