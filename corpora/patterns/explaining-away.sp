// An earthquake explains the alarm away (Wolff 1999, Figs 20 to 23)
// try: spr align explaining-away phone_alarm_call radio_earthquake_announcement
//: {"coding": "sp61"}
alarm phone_alarm_call (980)
earthquake alarm (20)
earthquake radio_earthquake_announcement (40)
burglary alarm (1000)
e1 earthquake e2 (40)
