# ruff: noqa: E501  (a row of a table stays on one line)
import pytest
from grounding.kinds import assert_flags, check, rows


@rows("""
# Completions and new names
Lupin taught the class. => «Remus» Lupin taught the class.
Mr Okoro said the road was shut. => «Daniel» Okoro said the road was shut.
Twain left a mark on the town. => The town remembers «Mark» Twain.
Hermione found the book. => Hermione «Granger» found the book.
Kennedy spoke. => «John» F. Kennedy spoke.
Rowling spoke. => «J.K». Rowling spoke.
The firm moved north. => The firm moved to «Leeds».
The club won the league. => The club won the «Premier» League.
The team won away. => The team won at «West Ham».
Harry Potter met Ron Weasley at the station. => It was «Harry Weasley».
The note was unsigned. => «Harry» wrote the note.
The note was unsigned. => «Bill» wrote the note.
The note was unsigned. => «Google» sent the note.
The note was unsigned. => «Will» wrote the note.
The note was unsigned. => «Paris» is where the note was written.
The note was unsigned. => «Apple» wrote the note.
The note was unsigned. => «Voldemort»
The note was unsigned. => - «Snape»⏎- the note
The note was unsigned. => **«Snape»** wrote the note.
The note was unsigned. => The note came from «NASA».
He bought a phone. => He bought an «iPhone».
The jet is an A320. => The jet is an «A380».
The talks were in Iran. => The talks were in «Iraq».
The talks were in Australia. => The talks were in «Austria».
Mario paid the bill. => It was «Maria» who paid the bill.
Johnson paid the bill. => It was «John» who paid the bill.
The office is in Fresno, CA. => The office is in Fresno, «California».
The author is unnamed. => {"author": "«Tolstoy»", "Confidence Level": "high"}
police said a man was held in the town. => police in «swindon» said a man was held.
Mr Jones was held in Swindon. => «david» jones was held in swindon.
Jones was held in Swindon. => Police said «david» jones was held in swindon after a row with a neighbour at the pub.
The world watched. Later that week they were handed a cup. => They won the «World Cup».
He flew from South Africa to Korea. => He flew to «South» Korea.
Mr Jones met David Smith. => It was «David Jones».
Korea signed the deal. => «south» korea signed the deal.
# Words that only look like names
Dry the fish and fry it. => Pat the fish dry. Sauté it. Meanwhile, wait. Deglaze afterwards. Garnish. Unfortunately it burns.
Costs fell. => Notably, costs fell. Researchers agree. Overall, good. Yes. Note: Costs fell. Mark the date.
Costs fell. => ### Cost Analysis Overview⏎⏎| Item | Overall Trend |⏎|---|---|⏎| Costs | Falling |
Costs fell. => 1. **Budget Impact:** Costs fell.⏎2. **Next Steps** - None.
Costs fell. => Executive Summary⏎⏎Costs fell. WARNING: this is NOT final. TL;DR: I'm sure.
Costs fell. => Costs fell, as `BudgetReport.Total` shows (see Passage 2 and [Source A]).
Costs fell. => According to the Context, costs fell. The Document says so, in Table 2.
The staff spoke. => Dr. and Mrs. were the titles. "Nobody knows," the staff said.
# Inflection, possessives, accents and hyphens
The Weasleys arrived. => A Weasley arrived.
James's boat sank. => The boat of James sank, and James’ oars too.
He hid a Horcrux. => He hid Horcruxes.
Dvořák lived in São Paulo. => Dvorak lived in Sao Paulo.
Mueller lives on Hauptstrasse. => Müller lives on Hauptstraße.
Jose\u0301 met Erdoğan in Łódź. => José met Erdogan in Lodz.
Rolls Royce met Jean-Luc. => Rolls-Royce met Jean Luc.
They sell Coca-Cola at Wal-Mart. => They sell CocaCola at Walmart.
O’Neill spoke in London. => O'Neill, who is London-based, spoke.
the report names acme corp and nasa. => The report names Acme Corp and NASA.
SMITH, JOHN was booked. => John Smith was booked.
Tom &amp; Ren&eacute;e left. => Tom and Renée left.
{"homeCity": "K\\u00f6ln", "note": "see\\nBerlin"} => The Home City is Köln, see Berlin.
# Abbreviations, acronyms and demonyms
Sen. Ortiz lives on Elm St. in Calif. now. => Senator Ortiz lives on Elm Street in California.
Professor Ito of the Department of Energy spoke. => Prof. Ito of the Dept. of Energy spoke.
The U.S. and the UK signed. => The United States and Britain signed.
The United Nations and the European Union agreed. => The UN and the E.U. agreed.
The NHS is short of staff. => The National Health Service is short of staff.
The Federal Bureau of Investigation called. => The FBI called.
The CDC warned of flu. => The Centers for Disease Control and Prevention warned of flu.
The chief executive officer resigned. => The CEO resigned.
It uses machine learning. => It uses ML.
Tell us about it. => The «US» was told.
The man who left was ill. => The «WHO» said the man was ill.
He comes from Kenya, she from Peru and they from Iraq. => He is Kenyan, she is Peruvian and they are Iraqis.
The Brazilian and Canadian and Italian teams lost. => Brazil, Canada and Italy lost.
He is from Paris, she from Texas, and both read Darwin. => A Parisian and a Texan are Darwinian.
He comes from France. => He is «German».
He comes from Niger. => He comes from «Nigeria».
# Other languages
Дом Пушкина стоит у Невы. => Пушкин жил в доме на Неве.
Письмо написал Гарри. => Письмо написал Гарри «Поттер».
Письмо не было подписано. => «Иван» написал письмо. Затем письмо отправили. Почтальон пришёл.
Письмо не было подписано. => «Дамблдор» написал это письмо.
Пётр жил в России. => Дом Петра был в России.
Merkel sprach in der Stadt. => «Angela» Merkel hielt eine Rede in der Stadt.
Der Brief war nicht unterschrieben. => Der Brief kam aus «Hamburg» und war von «Pettigrew».
Die Firma baut eine Brücke. => Das Unternehmen plant den Bau einer Hängebrücke mit Stahlseilen für Fußgänger.
Goethe schrieb das Buch. => Das ist Goethes Buch. Kritiker und Leser loben Sprache und Handlung.
Cervantes escribió la novela. => La novela es de «Miguel» de Cervantes. Además, gustó. Hay más.
Hugo a écrit le roman. => Le roman est de «Victor» Hugo. Ensuite, il est parti d'«Orléans».
Le roman est de Hugo. => L'auteur est Hugo. Pour lui, c'est tout. Voici la fin.
The bridge in London was opened by Churchill. => Мост в Лондоне открыл Черчилль.
The bridge in London was opened by the mayor. => Мост в Лондоне открыл «Черчилль».
The bridge in London was opened by the mayor. => El puente de Londres fue inaugurado por el alcalde.
""")
def test_names(row):
    assert_flags(row, "entity", "number", "garbled")


@pytest.mark.parametrize(
    ("context", "answer", "kind"),
    [
        ("Lupin left.", "It was Remus Lupin.", "completion"),
        ("The Nuggets won.", "The Denver Nuggets won.", "completion"),
        ("He left.", "It was Remus Lupin.", "new"),
        ("It is in Reno, NV.", "It is in Nevada.", "expansion"),
        ("Anna Holm met Peter Strand.", "It was Anna Strand.", "recombination"),
    ],
)
def test_a_leak_says_what_kind_it_is(context, answer, kind):
    assert [f.evidence["kind"] for f in check(context, answer).findings if f.rule == "grounding/entity"] == [kind]


@rows("""
Hermione brewed the potion. => «Hermoine» brewed the potion.
Dumbledore spoke. => It was «Dumbeldor» who spoke.
Gryffindor won. => The cup went to «Griffindor».
Hagrid left. => It was «Hagird» who left.
Дамблдор ушёл. => Это был «Дамбалдор».
He split his soul into seven pieces. => He «splithissoul» into seven pieces.
Whether anyone survived is unknown. => It is unknown «whetheranyonesurvived».
They went to the castle at night. => They went to «thecastle» at night.
They went to the castle at night. => They «wenttothecastleatnight».
The work place has a time table. => The workplace has a timetable, nevertheless, notwithstanding.
Die Stadt hat einen Rat und ein Haus. => Das ist das Stadtratshaus.
""")
def test_garbled(row):
    assert_flags(row, "garbled")
