# ruff: noqa: E501  (a row of a table stays on one line)
from grounding.kinds import assert_flags, rows


@rows("""
# False, true and null
{"free_shipping": false, "gift_wrap": true} => It comes with «free shipping» and gift wrap.
{"free_shipping": false, "gift_wrap": true} => Free shipping is not included, but gift wrap is.
{"free_shipping": false, "gift_wrap": true} => It doesn't come with free shipping.
{"free_shipping": false, "gift_wrap": true} => Free shipping: No⏎Gift wrap: Yes
{"free_shipping": false, "gift_wrap": true} => There is no «gift wrap».
{"free_shipping": false, "gift_wrap": true} => It has no gift card, but «shipping is free».
{"inStock":false} => The lamp is «in stock».
{"inStock":false} => The lamp is out of stock.
{"inStock":false} => The lamp is not currently in stock.
{"is_refundable": false} => The ticket is «refundable».
{"is_refundable": false} => The ticket is non-refundable.
{"pets_allowed": false} => «Pets» are allowed.
{"pets_allowed": false} => Pets aren't allowed.
{"pets_allowed": false} => Pets are prohibited.
{"flight": "LH4", "cancelled": false} => The flight was «cancelled».
{"flight": "LH4", "available": false} => The flight is «available».
{"flight": "LH4", "available": false} => The flight is unavailable.
{'WheelchairAccessible': False, 'WiFi': 'no'} => It is «wheelchair accessible» and has «Wi-Fi».
{"pool": false, "gym": false, "sauna": true} => It has neither a pool nor a gym.
{"pool": false, "gym": false, "sauna": true} => It lacks a pool and a gym, and it has a sauna.
{"pool": false, "gym": false, "sauna": true} => While there is no pool, the «gym» is large.
{"pool": false, "gym": false, "sauna": true} => A sauna is offered; the pool and gym are not.
{"parking": null} => It has «parking».
{"parking": null} => It is central. Nobody knows whether it has parking.
{"parking": null} => Parking is not specified.
{"parking": null} => No parking details are listed.
{"parking": null} => Parking: None
{"result": "done", "error": null} => It finished with no error.
{"parking": {"street": false, "lot": false}} => It is on Mill Street and has a lot of charm.
{"music": false, "review": "Lovely live music!"} => A guest liked the music.
name: Aster⏎breakfast: false => The Aster serves «breakfast».
"{\\"breakfast\\": false}" => It serves «breakfast».
# Several records
[{"name": "Aster", "pool": false}, {"name": "Birch", "pool": true}] => Birch has a pool.
[{"name": "Aster", "pool": false}, {"name": "Birch", "pool": true}] => Aster has a «pool».
[{"name": "Aster", "pool": false}, {"name": "Birch", "pool": true}] => Aster has no pool, but Birch has a pool.
[{"plan": "basic", "price": 10}, {"plan": "pro", "price": 25}] => The basic plan's price is «25».
# Another value
{"price": 20, "stock": 35} => The price is «$35».
{"price": 20, "stock": 35} => The price is $20 and the stock is 35.
{"price_cents": 1999} => The price is $19.99.
{"bedrooms": 3, "bathrooms": 2} => It has «two» bedrooms.
{"color": "red", "trim": "blue"} => The color of the car is «blue».
{"color": "red"} => The color is a deep red.
{"status": "shipped"} => Your order has been «delivered».
{"status": "pending"} => Your order is still pending.
{"status": "in_transit"} => The status is in transit.
{"status": "active"} => Status: «cancelled»
{"city": "Lyon", "born_in": "Paris"} => The city is «Paris».
# Opening hours
{"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Saturday": "10:00-14:00"} => It is open Monday and Tuesday from 9 am to 5 pm.
{"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Saturday": "10:00-14:00"} => On «Saturday» it is open from 9 am to 5 pm.
{"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Sunday": "closed"} => It is open on «Sundays».
{"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Sunday": "closed"} => It is closed on Sundays.
{"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Sunday": "closed"} => It is open on Monday, but not on Sunday.
# Other languages
{"Parkplatz": false} => Das Hotel hat einen «Parkplatz».
{"Parkplatz": false} => Das Hotel hat keinen Parkplatz.
""")
def test_field_conflicts(row):
    assert_flags(row, "field-conflict")


def test_of_many_records_among_prose_only_the_named_one_counts():
    def record(name):
        return f'{{"name": "{name}", "music": false, "rooms": 4, "a": 1, "b": 2}} ' + "The road winds on. " * 60

    context = "".join(record(f"Inn{letter}{other}") for letter in "abcdef" for other in "abcdef") + record("Aster")
    assert_flags(f"{context} => The road winds on, and there is music.", "field-conflict")
    assert_flags(f"{context} => At Aster there is «music».", "field-conflict")
