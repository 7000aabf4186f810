"""Words that say little of what a text is about. A small store cannot tell that from how often it holds them."""

_OF_ANY_TASK = """
    add adds added adding fix fixes fixed run runs make use uses used using get set put go let try work works change
    changes changed update create remove delete move write read show check need needs want see look keep give take find
    start stop finish continue thing things something anything else other same new old next last first one two three
    more less all each every both no not yes ok okay now again back way up down out off over after before only but
    because very too still already sure good fine well thanks file files code test tests error errors fail fails failed
    issue bug problem function line comment commit push diff undo clean like know think time day today don didn doesn
    isn sorry exit e g etc vs
"""
# Other languages' articles, pronouns and the like. They are not stop words, since some are English words too.
_OF_OTHER_LANGUAGES = """
    el la los las un una uno de del al en y o que qué por para con sin se su sus es son está lo le como cómo pero más
    os as um uma do da dos das no na em não com ao mas é
    les des du une et est dans pour pas sur au aux ce cette qui nous vous il elle on je l n qu avec ne
    gli di della che non per è
    der die den dem ein eine einen und ist sind nicht mit von zu im auf für wir ich sie wie was bei nach bitte wird
    het een van op te niet dat voor met zijn
    и в не на что с по к как мы я он она они это из за у о для то но а от до при же бы вы ты
    bir ve bu icin ile cok daha
    और का की के को है हैं था थे में पर से ने यह वह एक भी तो ही नहीं लिए कर करें करो हम मैं आप क्या
    في من علي الي عن ان هذا هذه مع لا ما هو هي كل او
    של את על עם זה לא כל אם או גם הוא היא יש
    το τα ο η οι του τησ τον την και να σε με για απο δεν ειναι στο στη
    em nao esta mas etre fur
"""
COMMON_WORDS = frozenset((_OF_ANY_TASK + _OF_OTHER_LANGUAGES).split())
