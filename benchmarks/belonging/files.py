"""Made-up tables, and files that belong to them or only look as if they did. The labels are model-labelled.

A file is a name and its columns, each as `header:values`. Values are choices parted by `|`, in which `#` stands for a
digit and `^` for a letter, or the name of one of the `WORDS`.
"""

WORDS = {
    "person": "|".join(
        f"{a} {b}" for a in ("Ada", "Ben", "Cleo", "Dev", "Eli", "Fay") for b in ("Roe", "Lind", "Osei", "Wu")
    ),
    "thing": "|".join(
        f"{a} {b}" for a in ("Red", "Oak", "Tin", "Wool", "Tall") for b in ("lamp", "desk", "mug", "rug")
    ),
    "town": "Oslo|Bergen|Moss|Bodo|Hamar",
    "other town": "Bonn|Ulm|Kiel|Trier|Jena",
    "march": "2025-03-1#|2025-03-2#",
    "april": "2025-04-1#|2025-04-2#",
    "born": "196#-05-1#|198#-11-2#",
    "small": "1|2|3|4|5|6|7|8",
    "price": "1#.##|4#.##",
    "large": "4####.##|8####.##",
}
ORDERS = "order_no:SO-#####,day:{},shop:town,qty:small,total:price"
CONTACTS = "id:1###,name:person,type:lead|client|partner,date:{}"
STOCK = "sku:^^-####,warehouse:North|South|East,on_hand:1##,reorder_at:2#"
LEDGER = "date:{},description:Rent|Power|Wages|Fuel|Post,amount:1###.##"
READINGS = "timestamp:{},sensor:T-1|T-2|T-3,value:2#.#"
TICKETS = "id:2###,title:thing,status:open|closed|waiting,priority:low|high,created:{}"
STAFF = "staff_no:E####,name:person,team:Sales|Support|Finance,grade:small,joined:born"
PARTNER = "Auftrag:SO-#####,Datum:{},Filiale:other town,Menge:small,Betrag:price"

LOADS = [
    ("orders", "orders-march.csv", ORDERS.format("march"), {}),
    ("orders", "Umsatz 03.csv", PARTNER.format("march"),
     {"Auftrag": "order_no", "Datum": "day", "Filiale": "shop", "Menge": "qty", "Betrag": "total"}),
    ("orders", "west_2025_03.csv", "Ref:SO-#####,When:march,Store:town,Units:small,Sum:price",
     {"Ref": "order_no", "When": "day", "Store": "shop", "Units": "qty", "Sum": "total"}),
    ("contacts", "export.csv", CONTACTS.format("march"), {}),
    ("stock", "stock 2025-03.csv", STOCK, {}),
    ("ledger", "statement-03.csv", LEDGER.format("march"), {}),
    ("readings", "data.csv", READINGS.format("march"), {}),
    ("tickets", "tickets.csv", TICKETS.format("march"), {}),
    ("staff", "staff march.csv", STAFF, {}),
    ("budget", "budget.csv", "team:Sales|Support|Finance,account:6###,year:2025,budget:large", {}),
]  # fmt: skip
"""The table, the file's name, its columns and its mapping, for each load that comes first."""

TUNING = [
    ("orders", "orders-april.csv", ORDERS.format("april")),
    ("orders", "Umsatz 04.csv", PARTNER.format("april")),
    ("orders", "Kopie.csv", PARTNER.format("april")),
    ("orders", "late.csv", ORDERS.format("april") + ",note:thing"),
    ("orders", "short.csv", "order_no:SO-#####,day:april,qty:small,total:price"),
    ("orders", "renamed.csv", ORDERS.format("april").replace("qty", "quantity")),
    ("contacts", "export (1).csv", CONTACTS.format("april")),
    ("contacts", "fair.csv", CONTACTS.format("april")),
    ("stock", "count.csv", STOCK.replace("North|South|East", "West")),
    ("ledger", "statement-04.csv", LEDGER.format("april")),
    ("readings", "data (2).csv", READINGS.format("april")),
    ("staff", "new starters.csv", STAFF.replace("born", "april")),
    (None, "export (2).csv", "id:P-###,name:thing,type:indoor|outdoor,date:april"),
    (None, "products.csv", "id:1###,name:thing,type:indoor|outdoor,date:april"),
    (None, "pupils.csv", "id:1###,name:person,date:born"),
    (None, "returns.csv", "order_no:SO-#####,day:april,shop:town,reason:Broken|Late,refund:price"),
    (None, "purchases.csv", "order_no:PO/##/###,day:april,shop:Acme|Bolt|Crane,qty:1###,total:large"),
    (None, "prices.csv", "sku:^^-####,list_price:price,currency:EUR"),
    (None, "grants.csv", "date:april,description:person,amount:8######"),
    (None, "data (3).csv", "timestamp:april,sensor:door|window,value:open|shut"),
    (None, "films.csv", "id:tt######,title:thing,status:released|planned,created:born"),
    (None, "actuals.csv", "team:Sales|Support|Finance,account:6###,year:2025,actual:large"),
    (None, "courses.csv", "staff_no:E####,name:person,team:Sales|Support,course:thing,passed:april"),
    (None, "towns.csv", "town:town,people:5####"),
]
"""The table that each file belongs to, if any, its name and its columns. The rules were written with these in view."""

UNSEEN = [
    ("orders", "west_2025_04.csv", "Ref:SO-#####,When:april,Store:town,Units:small,Sum:price"),
    ("orders", "resend.csv", "Sum:price,Units:small,Store:town,When:april,Ref:SO-#####"),
    ("orders", "north.csv", ORDERS.format("april").replace("town", "Tromso|Alta").upper().replace("APRIL", "april")
     .replace("SMALL", "small").replace("PRICE", "price")),
    ("orders", "wholesale.csv", "order_no:SO-#####,day:april,shop:town,qty:9##,total:large"),
    ("contacts", "crm.csv", CONTACTS.format("april") + ",source:web|fair"),
    ("contacts", "leads.csv", "id:3###,name:Gus Ahn|Hal Berg|Ida Cruz|Jo Dahl,type:lead,date:april"),
    ("stock", "stock 2025-04.csv", "sku:^^-####,warehouse:North|South,on_hand:1##"),
    ("ledger", "bank.csv", "date:april,description:Rent|Power|Wages|Tax,amount:2###.##"),
    ("ledger", "card.csv", "date:april,description:Taxi|Lunch|Hotel,amount:1##.##"),
    ("readings", "logger.csv", "timestamp:april,sensor:T-4|T-5,value:1#.#"),
    ("tickets", "helpdesk.csv", TICKETS.format("april").replace("title", "subject")),
    ("budget", "budget 2026.csv", "team:Sales|Support|Legal,account:6###,year:2026,budget:large"),
    (None, "export (3).csv", "id:1###,name:town,type:city|village,date:born"),
    (None, "suppliers.csv", "id:S##,name:Acme|Bolt|Crane,type:goods|services,date:april"),
    (None, "events.csv", "id:1###,name:thing,date:april,venue:town"),
    (None, "deliveries.csv", "order_no:SO-#####,day:april,shop:town,driver:person,van:^^#"),
    (None, "quotes.csv", ORDERS.format("april").replace("SO-", "Q-")),
    (None, "moves.csv", "sku:^^-####,warehouse:North|South|East,moved:small,day:april"),
    (None, "statement-of-work.csv", "date:april,description:thing,hours:small"),
    (None, "data (4).csv", "timestamp:april,sensor:P-01|P-02,value:10####"),
    (None, "tasks.csv", "id:small,title:thing,status:todo|doing|done,priority:small,created:april"),
    (None, "players.csv", "name:person,team:Rovers|United|City,grade:A|B|C,joined:april"),
    (None, "forecast.csv", "team:Sales|Support|Finance,account:6###,year:2025,forecast:large"),
    (None, "pay.csv", "staff_no:E####,name:person,month:april,pay:large"),
]  # fmt: skip
"""These were labelled before the rules first ran, and no rule was changed for them."""
