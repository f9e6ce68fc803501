# ruff: noqa: E501  (a row of a table stays on one line)
from grounding.kinds import assert_flags, rows


@rows("""
Sales were €3.4m last year. => Sales were 3.4 million euros.
Sales were 3.4 million. => Sales were 3,400,000.
Sales were $3.4 billion. => Sales were $3.4B.
Sales were $3.4 billion. => Sales were «$3.4M».
Sales were 2 trillion yen. => Sales were «2 billion» yen.
Sales were one point five million. => Sales were 1.5 million.
It was built in nineteen eighty-four. => It was built in 1984.
Fifteen hundred came. => 1,500 came.
A hundred and twenty came. => 120 came.
It was the twenty-first game. => It was the 21st game.
It was the 21st game. => It was the «22nd» game.
He finished second. => He finished «fifth».
He won twice. => He won two times.
He won once. => He won «three» times.
One person died. => «Eleven» people died.
It costs 99 cents. => It costs $0.99.
It costs £1,250.00. => It costs £1250.
The rate rose 25 basis points. => The rate rose 0.25%.
The rate is 0.5%. => The rate is «5%».
The rate is 5%. => The rate is five percent.
The rate is 12.5%. => The rate is «12.8%».
Ages 18-65 may apply. => People aged 18 to 65 may apply.
They won 3-1. => They won 3–1.
They won 3-1 after 2 goals. => They won «3-2».
It has 1e6 rows. => It has a million rows.
It has 2,048 rows. => It has about 2,000 rows.
It has 2,048 rows. => It has ~2k rows.
It has 7.96 billion rows. => It has nearly 8 billion rows.
It has 7.96 billion rows. => It has 8 billion rows.
The peak is 8,849 m high. => The peak is about 29,000 feet high.
The peak is 8,849 m high. => The peak is 8.8 km high.
It is 20°C outside. => It is 68°F outside.
It is 20°C outside. => It is «20»°F outside.
Add 250 ml of milk. => Add about 1 cup (250 ml) of milk.
It takes 48 hours. => It takes two days.
It takes 18 months. => It takes a year and a half.
It takes 3 weeks. => It takes 21 days.
The file is 2 GB. => The file is 2,048 MB.
We have 40 apples and sell 15. => 40 - 15 = 25 remain.
We have 40 apples and sell 15. => That leaves 25 (40 minus 15).
Each costs $4.50 and we buy 6. => 6 × $4.50 = $27.00
Scores were 70, 80 and 90. => The average is (70 + 80 + 90) / 3 = 80, and the sum 70 + 80 + 90 = 240.
Price is $80, discount 25%. => 80 * 0.25 = 20, so 80 - 20 = $60.
It was 2010 to 2018. => That is 2018 - 2010 = 8 years.
The vote is on 5 March 2024. => The vote is on 03/05/2024.
The vote is on 5 March 2024. => The vote is on Tuesday, March 5, 2024.
The vote is on 12/25/2023. => The vote is on 25 December 2023.
The vote is on 2024/03/05. => The vote is on Mar 5.
The vote is on 05-Mar-2024. => The vote is on March 5, 2024.
The vote is on 20240305. => The vote is on March 5, 2024.
The vote is on March 5, 2024. => The vote is on «March 6», as planned.
The vote is in the third quarter of 2023. => The vote is in Q3 2023.
The vote is in Q3 2023. => The vote is in the third quarter of 2023.
It was in the 1960s. => It was in the '60s.
It was in the sixties. => It was in the 1960s.
It leaves at 14:05. => It leaves at 2:05 PM.
It leaves at 00:00. => It leaves at midnight.
It leaves at 14:00. => It leaves at two o'clock.
It leaves at 0900 hours. => It leaves at 9 am.
Der Zug fährt um 14.30 Uhr. => Der Zug fährt um 14:30 Uhr.
Le train part à 14h30. => Le train part à 14 h 30.
Henry VIII ruled. => Henry «VII» ruled.
World War II ended. => The Second World War ended.
Apollo 11 landed. => Apollo «13» landed.
GPT-4 scored well. => GPT-«5» scored well.
""")
def test_figures(row):
    assert_flags(row, "number", "entity")


@rows("""
The MacDonalds' farm was sold. => MacDonald's farm was sold.
The company's CFO quit. => The Chief Financial Officer quit.
He works at I.B.M. now. => He works at IBM.
He works at International Business Machines. => He works at IBM.
He works at IBM. => He works at «Intel».
He studied at the Massachusetts Institute of Technology. => He studied at MIT.
He lives on Mt. Hood. => He lives on Mount Hood.
She is from Spain and he is from Wales. => She is Spanish and he is Welsh.
She is from Mexico, he from Israel, they from Vietnam. => A Mexican, an Israeli and the Vietnamese met.
She is from Chile, he from Ukraine. => A Chilean met a Ukrainian.
The Swedish firm grew. => The firm in Sweden grew.
She is from London. => She is a Londoner.
William left. => It was «Bill» who left.
The CEO spoke. => «Tim Cook» spoke.
The CEO spoke. => «Cook» said so.
The city grew. => «Rome» grew.
The city grew. => «China» grew.
The firm grew. => «Amazon» grew.
The boy ran. => «Ron» ran. «Frodo» ran. «Alice» ran. «Sam» ran.
The drug works. => «Ozempic» works.
Obama spoke. => President «Barack» Obama spoke.
Obama spoke. => President Obama spoke.
Beethoven composed it. => «Ludwig» van Beethoven composed it.
Da Vinci painted it. => «Leonardo» da Vinci painted it.
King spoke. => «Martin Luther» King spoke.
McGonagall spoke. => Professor «Minerva» McGonagall spoke.
Turn the dial. => Simply turn the dial. Rotate it. Loosen it. Afterward, stop. Crucially, wait. Hence stop. Thanks! Great question! Absolutely. Hello there. Okay.
Turn the dial. => Steps:⏎- Turn the dial⏎- Double-check it⏎- Re-tighten it⏎⏎**Important Safety Note:** Be careful.
Turn the dial. => # How To Turn The Dial⏎⏎Turn it.⏎⏎**Final Answer**⏎⏎> Turn the dial.
Turn the dial. => **Step 1: Turning The Dial**⏎Turn the dial.
Turn the dial. => Turn the dial [Doc 3] [doc_12] (p. 4) 【4:0†source】 [source: manual.pdf] ¹
Turn the dial. => Turn the dial (Excerpt #2; chunk-7; Sources 1–3).
Turn the dial. => Use this:⏎⏎    DialTurner.Rotate(45)⏎
Turn the dial. => Turn the dial, e.g. Slowly. The answer is (B). Option C is wrong. A. Turn it.
Turn the dial. => I think I'd turn the dial. OK? It's True.
Turn the dial. => Here are 3 steps to turn the dial. There are two ways.
Анна купила хлеб в Санкт-Петербурге. => Хлеб куплен Анной в Санкт-Петербурге.
Толстой написал роман. => Роман написан Толстым.
Толстой написал роман. => Роман написал «Лев» Толстой.
Мария живёт в Казани. => Марию видели в Казани. Казань большая.
Игорь приехал. => Игоря встретили. Встреча прошла хорошо. Купите билет.
Der Kanzler besuchte die Stadt. => Der Kanzler besuchte «München».
Der Kanzler besuchte die Stadt. => Die Stadt wurde von «Siemens» besucht.
Die Häuser stehen am Fluss. => Ein Haus steht am Ufer, mit Garten, Zaun und Obstbäumen.
El presidente visitó la ciudad. => El presidente visitó «Madrid».
El presidente visitó la ciudad. => «García» visitó la ciudad.
El presidente visitó la ciudad. => Finalmente llegó. Durante la visita habló. Visitó la ciudad. ¿Quién? Nadie.
Le président a visité la ville. => Hier, il est venu. Visitez la ville. Selon le texte, oui.
Il vient de France. => C'est un Français.
""")
def test_names(row):
    assert_flags(row, "entity", "number", "garbled")


@rows("""
It sailed on April 10, late. => It sailed for «10» years.
Two of them left. => They left for «two» years.
This one was weak. => It was weak for «a decade».
Lane, 27, left. => The 27-year-old left.
It takes one to two years. => It takes one year or more.
He joined the club. => He joined for «one» year.
He joined for a year. => He joined for one year.
He hopes to return. => He hopes to return one day.
The mill is shut. => The mill has been shut for «a century».
Four boats sank. => Only «one» boat sank.
Four boats sailed, and a boat sank. => One boat sank.
Three reactors failed. => They sent the «third» robot.
He scored again. => He scored a «third» goal.
Sales rose 33%. => Sales were a third higher.
Check the valve. => You need to first check the valve.
She has now won three titles. => It is her third title.
He served in 1914-18. => He served from 1914 to 1918.
It opened on 2003-11-05. => It opened in «2011».
Llegaron tres barcos. => Llegaron «ocho» barcos.
Drei Boote kamen. => «Acht» Boote kamen.
""")
def test_a_number_is_read_with_what_it_counts(row):
    assert_flags(row, "number")


@rows("""
Это Павел. => Это дом Павла.
Это дом Льва. => Это Лев.
Лев Толстой жил в Ясной Поляне. => Это дом Льва Толстого.
Это Египет. => Это в Египте.
Это Россия. => Это флаг Российской державы.
Это Павел. => Это дом «Петра».
Le train part de Brest à midi. => Ensuite, départ à midi.
La lettre est ancienne. => «Flaubert» a écrit la lettre.
La lettre est ancienne. => «Paris» est dans la lettre.
""")
def test_names_in_short_answers_of_other_languages(row):
    assert_flags(row, "entity")
