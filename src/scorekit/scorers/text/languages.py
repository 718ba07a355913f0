"""The words that carry grammar and no subject. Search engines' stop lists also drop "order", "help" and "home"."""

FUNCTION_WORDS = {
    "english": """
        a about above after again all also am an and any are as at be because been before being below between both
        but by can could d did do does doing down during each either for from had has have having he hello her here
        hers herself hi him himself his how i if in into is it its itself just ll m many may me might more most much
        must my myself of off on once only onto or other our ours out over own please re s shall she should so some
        such than thanks that the their theirs them then there these they this those through to too under until up
        upon us ve very was we were what when where whether which while who whom whose why will with would you your
        yours yourself
    """,
    "spanish": """
        a al como con cual cuál cuando cuándo cuánto cómo de del donde dónde el ella ellos en es esta este esto está
        están fue ha hay la las le lo los me mi mis muy nos o para pero por puedo que quién qué se ser si son su sus
        te tu un una unos y yo él
    """,
    "french": """
        a au aux avec c ce ces cette combien comment d dans de des du elle en est et il ils j je l la le les leur m
        ma mais me mes mon n ne nous on ou où par pour pourquoi puis qu quand que quel quelle qui quoi s sa se ses
        son sont sur tu un une vos votre vous y à être
    """,
    "german": """
        aber als am an auch auf aus bei das dass dem den der des die du ein eine einem einen einer er es für haben
        hat ich ihr ihre im in ist kann mein meine meinen mich mir mit nach oder sich sie sind um und vom von wann
        war warum was welche wer werden wie wir wird wo zu zum zur
    """,
    "portuguese": """
        a ao as com como da das de do dos e ela ele em esta este está eu foi há isso mas me meu minha na nas onde os
        o ou para por posso qual quando quanto que quem se seu sua são um uma você é
    """,
    "italian": """
        a al alla che chi ci come con cosa da dei del della di dove e gli ha i il in io l la le lo ma mi mia mio nel
        nella o per perché posso quale quando quanto questo si sono su un una è
    """,
    "dutch": """
        aan als bij dat de deze die dit een en er heeft het hij hoe ik in is je kan maar met mijn naar of om op te u
        uw van voor waar waarom wanneer was wat we welke wie wordt ze zijn
    """,
    "russian": """
        а бы был была в вы где да для до его если же за и из или их к как какой когда кто ли мне мой можно мы на но
        о он она они от по почему с сколько то ты у что это я
    """,
}

NEGATIONS = {
    "english": "no not never cannot neither nor without",
    "spanish": "no nunca ni sin",
    "french": "pas jamais sans",
    "german": "nicht nie kein keine keinen ohne",
    "portuguese": "não nunca nem sem",
    "italian": "non mai senza",
    "dutch": "niet nooit geen zonder",
    "russian": "не нет никогда без",
}

# In Japanese, hiragana does this work.
CHINESE_PARTICLES = "的了是吗嗎呢吧"

REQUESTS = (
    "compare describe explain give how list name show summarise summarize tell what when where which who why write"
)
