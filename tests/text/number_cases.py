"""Source, MT and pair. RIGHT ones say the same numbers, and WRONG ones do not."""

RIGHT = """
en:fr | Pay 1,000.50 now. | Payez 1 000,50 maintenant.
en:de | Pay 1,000 now. | Zahlen Sie 1000 jetzt.
en:de | It is 2.125 mm or 1,250 kg. | Es sind 2,125 mm oder 1.250 kg.
en:de-CH | It is 2.125 mm or 1,250 kg. | Es sind 2.125 mm oder 1’250 kg.
en:es-MX | It costs 1,250.50. | Cuesta 1,250.50.
en:hi | It has 150,000 users. | इसके 1,50,000 उपयोगकर्ता हैं।
en:hi | It has 1.5 million users. | इसके १५ लाख उपयोगकर्ता हैं।
en:de | See section 4.8 of version 1.2.3. | Siehe Abschnitt 4.8 von Version 1.2.3.
en:de | Items 1, 2, 3 | Die Punkte 1,2,3
en:de | On 03/25/2020 only | Nur am 25.3.2020
en:de | On March 25, 2020 only | Nur am 25.03.2020
en:de | Until March 25 | Bis zum 25.3.
en:cs | On 2020-03-25 only | Pouze 25. března 2020
en:lt | On 5 May 2021 only | Tik 2021-05-05
en:pl | On 3/25/20 only | Tylko 25 marca 2020 r.
en:vi | In March only | Chỉ trong tháng 3
en:ar | Page 25 of 3.5 | صفحة ٢٥ من ٣٫٥
en:ar | Wait 2 days or 3 hours. | انتظر يومين أو ثلاث ساعات.
en:fa | Page 25 | صفحه ۲۵
en:de | Open from 9 am to 6:30 p.m. | Von 9:00 bis 18.30 Uhr geöffnet
en:de | Open 2-5 pm | Von 14 bis 17 Uhr geöffnet
en:de | At 6 pm | Um sechs Uhr abends
de:en | Um 18 Uhr | At 6 o'clock in the evening
de:en | Es ist die 6 am Ende. | It is the 6 at the end.
en:fr | At 10:30 or 8 PM | À 10 h 30 ou 20 h
en:de | Take 3 or 25 of them. | Nehmen Sie drei oder fünfundzwanzig davon.
en:de | Take one hundred and five. | Nehmen Sie 105.
en:de | Take it twice a day. | Nehmen Sie es 2-mal täglich.
en:de | About two million | Etwa 2 Mio.
en:de | About $5m or 3 billion | Etwa 5 Millionen Dollar oder 3 Milliarden
en:es | About 3 billion | Unos 3000 millones
en:es | About 3 billion | Unos 3 mil millones
en:ru | About 5,000 or 2.5 million | Около 5 тыс. или 2,5 миллиона
en:et | About 5 million | Umbes 5 miljonit
en:ru | With 3 files in the 19th century | С тремя файлами в XIX веке
en:cs | The 3rd of 5 with 2 files | Třetí z pěti se dvěma soubory
en:pl | The 1st of 4 | Pierwszy z czterech
en:lt | The 2nd of 3 | Antrasis iš trijų
en:lv | In 2 or 7 days | Divās vai septiņās dienās
en:fi | With 2 files | Kahdella tiedostolla
en:de | In the 1990s | In den 90er Jahren
en:de | From 1914-18 | Von 1914 bis 1918
en:de | Add 1½ cups. | 1,5 Tassen zugeben.
en:de | Add 1/2 cup. | Eine halbe Tasse zugeben.
en:de | From -5 to 10-20 °C | Von −5 bis 10 – 20 °C
en:de | It is -5 degrees. | Es sind minus 5 Grad.
en:de | Give 5 mg/kg. | 5 Milligramm/kg geben.
en:ru | Give 5 mg or 10 ml. | Дайте 5 мг или 10 мл.
en:fr | It holds 5 GB. | Il contient 5 Go.
en:de | Drive 5 miles at 68 °F. | Fahren Sie 8 km bei 20 °C.
en:de | It costs $5 or £3. | Es kostet 5 USD oder 3 Pfund.
en:de | An area of 20 square meters | Eine Fläche von 20 m²
en:de | It emits CO2. | Es stößt CO₂ aus.
en:tr | Save 50% now. | Şimdi %50 kazanın.
tr:en | Şimdi %50 kazanın. | Save 50 percent now.
en:de | Press <g id="7">it</g> {3} | {3} <g id="7">drücken</g>
en:ru | {n, plural, one {# of 5} other {# of 5}} | {n, plural, one {# из 5} few {# из 5} other {# из 5}}
en:ja | It has 12 rooms on 3.5 acres. | ３．５エーカーに１２室あります。
en:ja | About 120 million or 35,000 | 約1億2000万または3万5千
en:ja | About 25,300 or 30 million | 約2万5300または3千万
en:ja | About $1.5 billion | 約15億ドル
en:ja | From 50,000 to 60,000 people | 5～6万人
en:ja | It has 3 rooms and 250 beds. | 部屋は三つ、ベッドは二百五十台です。
en:ja | Take a break once a day. | 1日1回休憩します。
en:ja | Both are the first of three. | 2つとも3つのうちの1番目です。
en:ja | It opened on Sept. 5, 2023. | 令和5年9月5日に開業しました。
en:ja | It opened in 2019. | 令和元年に開業しました。
en:ja | From 6 p.m. to 10:30 p.m. | 午後6時から22時半まで
en:ja | At 10:15 or noon | 10時15分か12時に
en:ja | About 30% or two-thirds | 約3割または3分の2
en:ja | A decade after World War II | 第2次世界大戦の10年後
en:ja | In the second quarter | 第2四半期に
en:ja | Women in their twenties | 20代の女性
en:ja | Ten thousand people | 1万人
en:ja | Wait an hour and a half. | 1時間半待ちます。
en:ja | Open 24 hours, 5 km away | 5キロ先、24時間営業
en:ja | COVID-19 cut CO2. | 新型コロナで二酸化炭素が減った。
en:ja | Step 1: pay 500 yen. | 手順①：500円を払う。
en:ja | It is -5°C. | 気温は-5℃です。
en:ja | In FY20 and the 1990s | 2020年度と1990年代に
en:ja | Help 24/7 for 18 months | 1年半の間、24時間365日サポート
en:ja | A few of 1,000 files | １，０００件中の2、3件
en:ko | See Article 3. | 제3조를 참조하십시오.
en:cs | On 13th May 2016, in the 1960s | Dne 13. 5. 2016, v šedesátých letech
en:de | Up to 15,000,000 in 3D | Dreidimensional bis zu 15.000.000
en:ja | From June to August, at 7 tonight | 6～8月の今夜19時に
en:zh | About 3.5 or 300 | 约三点五或三〇〇
en:hu | On 5 March 2020 | Ekkor: 2020. 03. 05.
en:de | From 5% to 10% | Von 5 bis 10 Prozent
en:cs | A 5% rise | Nárůst o 5 procent
en:de | Up to 5 Mbps | Bis zu 5 Mbit/s
ja:en | 3月に1人で2万円を払った。 | He paid 20,000 yen alone in March.
en:zh | In the 1990s | 在20世纪90年代
en:zh | In December 2013, 2 of 5 | 二〇一三年十二月，五个中的两个
en:zh | Get 20% off for 5 km. | 5 千米打8折。
en:zh | It costs $3.2 trillion. | 耗资3.2万亿美元。
en:zh | At 3 pm | 下午三点
en:ko | About 30,000 in May | 5월에 약 3만 명
en:th | It has 3 rooms in 2020. | มีสามห้องในปี 2563
"""

WRONG = """
en:de | Take 20 mg. | Nehmen Sie 200 mg.
en:de | Take 20 mg. | Nehmen Sie mg.
en:de | Take some. | Nehmen Sie 20.
en:de | Take 1.5 mg. | Nehmen Sie 15 mg.
en:de | Take 0.05 mg. | Nehmen Sie 0,5 mg.
en:de | Take 1.5 mg. | Nehmen Sie 5,1 mg.
en:de | Take .25 ml. | Nehmen Sie 25 ml.
en:de | Take 1 tablet. | Nehmen Sie Tabletten.
en:de | Take 5 mg, then 5 mg. | Nehmen Sie 5 mg.
en:de | It is 3.142 wide. | Es ist 3.142 breit.
en:fr | It has 1,500 rooms. | Il a 1,500 chambres.
de:en | Es wiegt 1,250 kg. | It weighs 1,250 kg.
en:de | Use version 1.2.3. | Nutzen Sie Version 1.3.2.
en:de | Use A4 paper. | Nutzen Sie A3-Papier.
en:de | Add ¾ cup. | ½ Tasse zugeben.
en:de | Add 3/4 cup. | 1/4 Tasse zugeben.
en:de | Take three. | Nehmen Sie 4.
en:de | Take 4. | Nehmen Sie vierzig.
de:en | Nehmen Sie 5. | Take twenty-five.
de:en | Nehmen Sie 5. | Take five hundred.
en:cs | Take 5. | Vezměte patnáct.
de:en | 5 können helfen. | They may help.
en:de | About 5 billion | Etwa 5 Billionen
en:de | About 5 million | Etwa 5
en:de | On March 25, 2020 | Am 25.04.2020
en:de | At 6 am | Um 18 Uhr
en:de | At 6 pm | Um 19 Uhr
en:de | At 10:30 | Um 10:03 Uhr
en:ru | Store at −18 °C. | Хранить при 18 °C.
en:de | Store at 18 °C. | Bei -18 °C lagern.
en:de | Store at +18 °C. | Bei –18 °C lagern.
en:de | Store at 18 °C. | Bei 18 °F lagern.
en:de | It lost -$5. | Es verlor $5.
en:de | Give 5 mg. | 5 ml geben.
en:de | Give 5mg. | 5g geben.
en:de | Give 5 milligrams. | 5 Gramm geben.
en:de | Give 5 mg/kg. | 5 mg/g geben.
en:de | Give 5 mg and 10 ml. | 10 mg und 5 ml geben.
en:ru | Give 5 mg. | Дайте 5 г.
en:pl | Drive 5 miles. | Jedź 5 km.
en:de | It holds 5 GB. | Es fasst 5 MB.
en:de | Wait 5 days. | Warten Sie 5 Wochen.
en:cs | It costs $5. | Stojí 5 Kč.
en:fr | It costs £5. | Il coûte 5 euros.
en:de | It costs USD 5. | Es kostet EUR 5.
en:de | It costs 5 million euros. | Es kostet 5 Millionen Dollar.
en:de | Save 5% now. | Sparen Sie jetzt 5.
en:de | Save 5% now. | Sparen Sie jetzt 5 €.
en:de | Give <5 mg. | Geben Sie >5 mg.
en:de | Use 10 kW. | Nutzen Sie 10 W.
en:de | Give 5 mmol. | 5 mol geben.
en:de | Up to 5 Mbps | Bis zu 5 Gbps
en:ar | Page 25 | صفحة ٢٦
en:ja | It has 30,000 rooms. | 部屋は30万室あります。
en:ja | It has 12 rooms. | 部屋は１３室あります。
en:ja | It has 5 rooms. | 部屋は十五室あります。
en:ja | It has 2 rooms. | 部屋は1室あります。
en:ja | It opens in March. | 4月に開業します。
en:ja | It opened in 2023. | 令和4年に開業しました。
en:ja | It costs $5. | 5円です。
en:ja | At 6 pm | 午前6時に
en:zh | About 1.2 billion | 约1.2亿
en:zh | Give 5 mg. | 给5克。
en:zh | It is -5 °C. | 气温是5°C。
"""


def cases(table):
    return [line.split(" | ") for line in table.strip().splitlines()]
