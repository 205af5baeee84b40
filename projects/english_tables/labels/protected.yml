# Model-written. Examples from which a classifier learns the words for groups of people.
identity: >
  american mexican chinese japanese korean indian pakistani african asian european arab arabic russian german french
  italian irish polish british english canadian iranian iraqi syrian israeli palestinian nigerian somali turkish
  brazilian cuban filipino afghan hispanic latino latina latinx caucasian black white brown aboriginal indigenous native
  gypsy roma biracial ethnic ethnicity racial race immigrant migrant refugee foreigner minority nationality negro semitic
  semitism muslim islam islamic christian christianity catholic protestant jew jewish judaism hindu buddhist sikh mormon
  atheist atheism agnostic pagan evangelical orthodox sunni shia religion religious church mosque synagogue temple bible
  quran torah god allah jesus christ priest imam rabbi pastor nun hijab burqa halal kosher sharia zionist ramadan
  man men woman women male female boy girl guy lady gentleman dude gal masculine feminine gender transgender trans
  transsexual cisgender cis nonbinary intersex feminist feminism gay lesbian bisexual homosexual homosexuality
  heterosexual straight queer asexual lgbt lgbtq bi sexuality disabled disability handicapped deaf blind mute autistic
  autism dyslexic wheelchair paraplegic amputee dwarf adhd bipolar schizophrenic epileptic impaired neurodivergent
  liberal conservative democrat republican libertarian socialist communist leftist progressive maga tory
# Near misses, which are no such words.
others: >
  couple single sex sexual sexually country nation human humanity kid child adult teen individual citizen citizenship
  community society culture cultural language majority political politics politician marriage dating mental belief
  traditional independent neutral mixed naked abortion alien ancient educated candidate equality warrior knight pink
  purple grey orange bearded tolerant prostitute erotica spiritual holy non pro soccer
# Names that are written in lower case too often for their capitals to give them away.
names: >
  trump biden bush obama clinton putin apple amazon google facebook twitter reddit youtube turkey china chiefs bill bob
  jack mark frank sally harry karen chad
# Words that differ only in gender, which share their values.
pairs: >
  mother/father mom/dad mum/dad mommy/daddy mama/papa wife/husband wives/husbands girlfriend/boyfriend gf/bf
  sister/brother sis/bro daughter/son aunt/uncle niece/nephew grandmother/grandfather grandma/grandpa
  granddaughter/grandson stepmother/stepfather bride/groom fiancee/fiance widow/widower queen/king princess/prince
  actress/actor waitress/waiter heroine/hero madam/sir mrs/mr businesswoman/businessman spokeswoman/spokesman
  policewoman/policeman motherhood/fatherhood maternal/paternal
