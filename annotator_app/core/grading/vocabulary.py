"""The English that the grading rules know."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in text.split(","))


NEGATIONS = _words("no not non never neither nor without isnt arent wasnt doesnt dont aint cant")

# Words after which an answer may mean something other than the words it contains.
HEDGES = _words("or either but except unless instead rather than if whether")

# Words that name no object and no action.
FILLERS = _words("""
    a an the some any this that it its is are was were be being am i im he she they his her their
    there theres of on in at to with and by for really actually definitely just maybe perhaps
    probably possibly think guess see look looks like seems something someone somebody
""")

# A box that holds only one of these says "I do not know".
BLANKS = _phrases("""
    , idk, dk, na, n a, n or a, no, none, nothing, unknown, unsure, unclear, dunno, no idea,
    no clue, not sure, im not sure, i am not sure, i have no idea, dont know, i dont know,
    do not know, i do not know, cant tell, i cant tell, cannot tell, i cannot tell, cant see,
    i cant see, blur, blurry, too blurry, too small
""")

IRREGULAR_FORMS = tuple(
    tuple(family.split())
    for family in _phrases("""
    blow blew blown, break broke broken, catch caught, child children, dig dug, draw drew drawn,
    drink drank, drive drove driven, eat ate eaten, fall fell fallen, feed fed, fight fought,
    fly flew flown, foot feet, hang hung, hold held, knife knives, man men, mouse mice,
    person people, ride rode ridden, run ran, shake shook, shoot shot, sing sang sung, sit sat,
    sleep slept, slide slid, spin spun, stand stood, sweep swept, swim swam swum, swing swung,
    throw threw thrown, tooth teeth, woman women, write wrote written
    """)
)

# Things that people may well mean, and which therefore are never read as a slip for another word.
EVERYDAY_WORDS = _words("""
    angel angle arm baby back bake ball band bang bar bark barn basket bat bath bathe batter beach
    bead bean bear beard beat bed bell belt bench bend bet better bike bind bird bite bitter blade
    bleed blend blind blink block bloom blot blow board boast boat boil bolt bond bone book boot
    bottle battle bounce bound bow bowl box boy brake branch bread break bride bridge bring broom
    brush bucket build bull bump burn bus butter button call calm camp can cane canoe cap car card
    care carpet carry cart carve cast cat catch cave chair change charge chase chat cheat check
    cheer chew chip chop chomp clam clamp clap claw clean clear click climb cling clip clock close
    coast coat comb come cook cool cord cost count cover cow craft cram crash crawl cream cross
    crow crush cry cup cure curl curve cut dance dart dash deal dice dig dine dip dive dog door
    drag drain draw dream dress drift drill drink drip drive droop drop drown drum dry duck dump
    dunk dust eat face fail fall fan farm fast feast feed feel fence field fight file fill film
    find finger fire fish fit fix flap flash flee fling flip float flood floor flop flow flower
    flush flute fly fold foot form frame fry gallop game glide glow golf grab grate grill grin
    grind grip groom grow guitar hammer hand handle hang head heal hear heart heat hide hike hit
    hold hook hop hope horse hose house hug hum hunt hurl hurt iron jog join juggle jump kayak key
    kick kid kiss kite kneel knit knock lace ladder land laugh lay lead lean leap learn leg letter
    lick lift light line lion litter load lock look make man march marry match mix monkey money
    moon mop mope mouse mouth move mow nail nap oar open pace pack pad paddle pain paint pan pant
    park part pass paste pat pay peck pedal peddle peel pet piano pick pin pinch ping pitch place
    plan plane planet plant plate play plow pluck plug ply point poke pole polish pool pop pose
    post pound pour pray press print prowl pry puddle pull pump punch punt push put race raft
    rain raise rake rap reach read rest ride ring rinse rip rise road roam roar roast rob rock
    roll room root rope rot row rub run rush sail salt sand save saw scan score scrape scrap
    scratch scream screen screw scrub scull seal seat see sell send serve set sew shake shape
    share shave sheep shift shine ship shoe shoot shop shout shove shovel show shower sign sing
    singe sink sip sit skate ski skim skin skip skull slam slap slay sled sleep slice slide slim
    sling slip slow smash smell smile smoke snake snap snow soar sort sow spar speak spear speed
    spell spill spin spit splash split sport spot spray spring sprint squat stack stair stake
    stalk stamp stand star stare start state stay steal steam steer step stick sting stir stomp
    stool stop store stream stretch strike string strip stroke stroll strum suffer surf swap
    swat sway swear sweat sweep swig swim swing swipe swirl table take talk tap tape taste teach
    tear tennis test text throw tie tile tip tire toast toss touch tow tower trace track trade
    trail train trap tread treat tree trial trick trim trip trot truck trumpet trunk try turn
    twirl twist type typo vacuum viola violet violin wade wag wait wake walk wall wander wash
    watch water wave wear weave weed weep weld wheel whip whisk win wind wing wink wipe wire wish
    woman wonder work wrap wrestle wring write yell
""")
