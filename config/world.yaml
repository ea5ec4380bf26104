# The built-in model `world`: one parser from many languages. docs/world.md has its scores.
#   snakemake --cores all results/parsers/world --configfile config/world.yaml
ud_release: "2.16"
languages: {}
systems:
  # The second pass, over a part of the pool, adds the heads for features and lemmas.
  all-columns: {base: world, seed: 2, feats_size: 256, lemma_size: 128, lemma_rule_forms: 5,
                learning_rate: 0.0015, transformer_learning_rate: 0.0004}
  # The third adds the weights for glosses, and changes no other.
  glossed: {base: all-columns, seed: 3, gloss_rank: 16, glosses_alone: true, batch_words: 240,
            spelling_noise: 0, cipher_rate: 0.3, learning_rate: 0.002,
            transformer_learning_rate: 0.0015}
parsers:
  first-pass: {system: world, source: open}
  second-pass: {system: all-columns, source: capped, start: first-pass}
  world: {system: glossed, source: glossing, start: second-pass, temperature: 1.25,
          licence: CC BY-SA 4.0, segmenter: {source: open}}
dev_sentences: 20

pools:
  # Openly licensed treebanks, and none of a language that the benchmark has. Where the training
  # set is large, the dev set alone is used: leave `splits` out to train on that instead.
  open: &open
    sampling: 0.5
    held_out: 0.1
    treebanks:
      - {treebank: Afrikaans-AfriBooms, language: af, splits: [train, dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Dirix; Augustinus; van Niekerk}
      - {treebank: Albanian-STAF, language: sq, splits: [train, dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Talamo; Luftiu; Kote; Rushiti; Çepani}
      - {treebank: Ancient_Greek-PTNK, language: grc, splits: [train, dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Swanson}
      - {treebank: Armenian-ArmTDP, language: hy, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Yavrumyan}
      - {treebank: Belarusian-HSE, language: be, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Lyashevskaya; Peljak-Łapińska; Petrova; Shishkina}
      - {treebank: Bororo-BDT, language: bor, splits: [dev], family: Bororoan,
         licence: CC BY-SA 4.0, credit: Gerardi; Toribio; Sollberger}
      - {treebank: Chinese-GSDSimp, language: zh, splits: [dev], family: Sino-Tibetan,
         licence: CC BY-SA 4.0, credit: Qi; Yasuoka}
      - {treebank: Classical_Chinese-Kyoto, language: lzh, splits: [dev], family: Sino-Tibetan,
         licence: public domain, credit: Yasuoka; Wittern; Morioka; Ikeda; Yamazaki; Nikaido; Suzuki; Moro; Li; Shirasu; Fujita}
      - {treebank: Coptic-Scriptorium, language: cop, splits: [train, dev], family: Afro-Asiatic,
         licence: CC BY 4.0, credit: Abrams; Davidson; Zeldes}
      - {treebank: Croatian-SET, language: hr, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Agić; Ljubešić; Zeman}
      - {treebank: Czech-CAC, language: cs, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Hladká; Zeman}
      - {treebank: Danish-DDT, language: da, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Johannsen; Martínez Alonso; Plank}
      - {treebank: Dutch-Alpino, language: nl, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Zeman; Žabokrtský; Bouma; van Noord}
      - {treebank: English-EWT, language: en, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Silveira; Dozat; Manning; Schuster; Chi; Bauer; Connor; de Marneffe; Schneider; Bowman; Zhu; Galbraith; Bauer}
      - {treebank: Finnish-TDT, language: fi, splits: [dev], family: Uralic,
         licence: CC BY-SA 4.0, credit: Ginter; Kanerva; Laippala; Miekka; Missilä; Ojala; Pyysalo}
      - {treebank: French-GSD, language: fr, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: de Marneffe; Guillaume; McDonald; Suhr; Nivre; Grioni; Dickerson; Perrier}
      - {treebank: Georgian-GLC, language: ka, splits: [dev], family: Kartvelian,
         licence: CC BY-SA 4.0, credit: Lobzhanidze}
      - {treebank: German-GSD, language: de, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Petrov; Seeker; McDonald; Nivre; Zeman; Boyd; Blaschke}
      - {treebank: Hebrew-IAHLTwiki, language: he, splits: [dev], family: Afro-Asiatic,
         licence: CC BY-SA 4.0, credit: Zeldes; Algom; Ordan; Ben Moshe; Wigderson}
      - {treebank: Icelandic-Modern, language: is, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Rúnarsson; Arnardóttir; Hafsteinsson; Barkarson; Jónsdóttir; Steingrímsson; Sigurðsson}
      - {treebank: Indonesian-GSD, language: id, splits: [dev], family: Austronesian,
         licence: CC BY-SA 4.0, credit: McDonald; Nivre; Zeman; Larasati; Alfina}
      - {treebank: Irish-IDT, language: ga, splits: [dev], family: Indo-European,
         licence: CC BY-SA 3.0, credit: Lynn; Foster; McGuinness; Walsh; Phelan; Scannell}
      - {treebank: Italian-MarkIT, language: it, splits: [train, dev], family: Indo-European,
         licence: CC BY 4.0, credit: Paccosi; Palmero Aprosio; Tonelli}
      - {treebank: Japanese-GSD, language: ja, splits: [dev], family: Japanese,
         licence: CC BY-SA 4.0, credit: Omura; Miyao; Kanayama; Matsuda; Wakasa; Yamashita; Asahara; Tanaka; Murawaki; Matsumoto; Mori; Uematsu; McDonald; Nivre; Zeman}
      - {treebank: Korean-GSD, language: ko, splits: [dev], family: Korean,
         licence: CC BY-SA 4.0, credit: McDonald; Nivre; Zeman; Choi; Han; Hwang; Chun}
      - {treebank: Kyrgyz-KTMU, language: ky, splits: [train], family: Turkic,
         licence: CC BY-SA 4.0, credit: Benli}
      - {treebank: Latin-LLCT, language: la, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Korkiakangas; Cecchini; Passarotti}
      - {treebank: Latin-CIRCSE, language: la, splits: [train, dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Iurescia; Gamba; Cecchini; Mambrini; Moretti; Passarotti; Ruffolo}
      - {treebank: Latvian-LVTB, language: lv, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Pretkalniņa; Rituma; Nešpore-Bērzkalne; Saulīte; Znotiņš; Grūzītis}
      - {treebank: Lithuanian-ALKSNIS, language: lt, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Utka; Rimkutė; Bielinskienė; Kovalevskaitė; Boizou; Aleksandravičiūtė; Brokaitė; Zeman; Perkova; Griciūtė}
      - {treebank: Low_Saxon-LSDC, language: nds, splits: [train], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Siewert}
      - {treebank: Maltese-MUDT, language: mt, splits: [train, dev], family: Afro-Asiatic,
         licence: CC BY-SA 4.0, credit: Čéplö; Zeman}
      - {treebank: Manx-Cadhan, language: gv, splits: [train], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Scannell}
      - {treebank: Marathi-UFAL, language: mr, splits: [train, dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Ravishankar}
      - {treebank: Norwegian-Bokmaal, language: "no", splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Øvrelid; Jørgensen; Hohle; Tollersrud; Dale; Solberg; Kåsen}
      - {treebank: Old_East_Slavic-RNC, language: orv, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Lyashevskaya; Sitchinava}
      - {treebank: Ottoman_Turkish-BOUN, language: ota, splits: [train], family: Turkic,
         licence: CC BY-SA 4.0, credit: Özateş; Tıraş; Genç; Bilgin Taşdemir}
      - {treebank: Persian-Seraji, language: fa, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Seraji; Ginter; Nivre; Popel; Zeman}
      - {treebank: Portuguese-Bosque, language: pt, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Rademaker; Freitas; de Souza; Silveira; Cavalcanti; Evelyn; Rocha; Soares-Bastos; Bick; Chalub; Paulino-Passos; Real; de Paiva; Zeman; Popel; Mareček; Silveira; Martins}
      - {treebank: Romanian-RRT, language: ro, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Barbu Mititelu; Irimia; Perez; Ion; Simionescu; Popel}
      - {treebank: Russian-GSD, language: ru, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: McDonald; Nikolaev; Lyashevskaya}
      - {treebank: Sanskrit-Vedic, language: sa, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Scarlata; Ackermann; Hellwig; Biagetti; Widmer; Sellmer}
      - {treebank: Scottish_Gaelic-ARCOSG, language: gd, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Batchelor}
      - {treebank: Serbian-SET, language: sr, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Samardžić; Ljubešić}
      - {treebank: Sindhi-Isra, language: sd, splits: [train, dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Rahman}
      - {treebank: Slovak-SNK, language: sk, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Gajdošová; Šimková; Zeman}
      - {treebank: Slovenian-SSJ, language: sl, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Dobrovoljc; Erjavec; Krek}
      - {treebank: Spanish-GSD, language: es, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Ballesteros; Martínez Alonso; McDonald; Pascual; Silveira; Zeman; Nivre}
      - {treebank: Swedish-Talbanken, language: sv, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Nivre; Smith; Norrman}
      - {treebank: Telugu-MTG, language: te, splits: [train, dev], family: Dravidian,
         licence: CC BY-SA 4.0, credit: Rama; Vajjala}
      - {treebank: Thai-TUD, language: th, splits: [train, dev], family: Tai-Kadai, release: '2.17',
         licence: CC BY-SA 4.0, credit: Sriwirote; Leong; Polpanumas; Thanyawong; Tjhi; Aroonmanakun; Rutherford; Jiamsundutsadee; Maitreenukul}
      - {treebank: Turkish-BOUN, language: tr, splits: [dev], family: Turkic,
         licence: CC BY-SA 4.0, credit: Marşan; Akkurt; Türk; Atmaca; Özateş; Berk; Bedir; Köksal; Öztürk Başaran; Güngör; Özgür}
      - {treebank: Uyghur-UDT, language: ug, splits: [train, dev], family: Turkic,
         licence: CC BY-SA 4.0, credit: Eli; Zeman; Tyers}
      - {treebank: Vietnamese-VTB, language: vi, splits: [train, dev], family: Austro-Asiatic,
         licence: CC BY-SA 4.0, credit: Nguyễn Thị; Hà Mỹ; Lê Hồng; Nguyễn Thị Minh}
      - {treebank: Welsh-CCG, language: cy, splits: [train, dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: 'Heinecke; Tyers; '}
      - {treebank: Western_Armenian-ArmTDP, language: hyw, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Yavrumyan}
  capped: {<<: *open, cap: 700}
  # Two treebanks with real glosses, and four languages in which invented ones are glossed.
  glossing:
    cap: 3500
    held_out: 0.1
    invented_glosses: 1
    treebanks:
      - {treebank: Ancient_Greek-PTNK, language: grc, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Swanson}
      - {treebank: Classical_Chinese-Kyoto, language: lzh, splits: [dev], family: Sino-Tibetan,
         licence: public domain, credit: Yasuoka; Wittern; Morioka; Ikeda; Yamazaki; Nikaido; Suzuki; Moro; Li; Shirasu; Fujita}
      - {treebank: English-EWT, language: en, release: "2.2", splits: [train], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Silveira; Dozat; Manning; Schuster; Chi; Bauer; Connor; de Marneffe; Schneider; Bowman; Zhu; Galbraith; Bauer}
      - {treebank: French-GSD, language: fr, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: de Marneffe; Guillaume; McDonald; Suhr; Nivre; Grioni; Dickerson; Perrier}
      - {treebank: Russian-GSD, language: ru, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: McDonald; Nikolaev; Lyashevskaya}
      - {treebank: Spanish-GSD, language: es, splits: [dev], family: Indo-European,
         licence: CC BY-SA 4.0, credit: Ballesteros; Martínez Alonso; McDonald; Pascual; Silveira; Zeman; Nivre}
