# Model-written, and used only to measure. No word here is an example, an example's plural or a labelled word.
names: >
  aisha darnell keisha tyrone jose juan maria wei chen nguyen patel singh ahmed fatima omar olga ivan hans pierre
  sarah greg brad megan connor molly hunter mason ruby lily robin cohen garcia kim ali chicago detroit baghdad gaza
  lagos paris haiti texas ukraine venezuela harlem microsoft walmart nike toyota disney netflix nasa fbi nato hamas
  pfizer starbucks
identity: >
  kenyan ethiopian haitian colombian ukrainian vietnamese egyptian swedish scottish kurdish persian baptist methodist
  lutheran quaker amish wiccan taoist catholicism buddhism scientology clergy womanhood transwoman genderqueer
  androgynous pansexual hetero bisexuality quadriplegic deafness blindness dyslexia aspergers paralysis marxist
  centrist
common: >
  orchard curtain blanket scooter bravery professor midwife judge sailor traveller resident suburb dialect heritage
  custom ritual opinion meditation ballot mayor procession motel visa frontier voyage degree tutor cheerless wondrous
  gloomily stingy cowardly honesty virtue mercy patience ivy violet jade autumn brook maple sneeze allergy splint
  counselling cane eyesight courtship flirt humble senior wealthier villain rogue novice pensioner swimmer vegetarian
  painter hooligan sunrise hailstorm voter tenant landlord cousin
