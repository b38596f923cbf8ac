"""The words that recall at a prompt passes over. Endings are ignored."""

# Words that say nothing of a subject: they are of any request or reply, or name a kind, which every
# fact is indexed under.
EMPTY = """
able above according actually add afterwards against ago ahead almost alone along already alright
although always among another anymore anyone anything anyway anywhere app aren around away awesome
back bad became because believe below best better between beyond bit both brought btw call cannot
cant change check code come continue convention cool couldn create decide decision despite didn
didnt doesn doesnt doing don done dont down during each earlier either else enough etc even ever
every everybody everyone everything everywhere except explain far few file find fine first fix
forever forth further fyi gave get give go goes going gone good got great hadn half happen hasn
haven having hello help hey hi hm hmm hope however im instead isn isnt issue itself ive keep kept
kind knew know known last later least less lesson let lgtm like little ll lol look lot made make
many may maybe mean meant meantime might mind mine most much must myself need neither never new next
nice no nobody non none nope nor not nothing now nowhere off often oh ok okay old once one only onto
other otherwise ours own per perfect perhaps please pls plus prefer preference pretty probably
problem project proper put quite ran rather re really remove right rule run said same saw say second
see seem seen set several shall shouldn show shown since somebody someone something sometimes
somewhere soon sorry sound stack start still stuff such sure take taken tell thank thats themselves
theres thing think third though thought three through throughout thru thus till time today together
told tomorrow tonight too took toward try twice two ugh under unless until update upon use used uses
using usually ve very via want wasn way well went whatever whats whenever whether whichever while
whoever whole whose within without won wont work wouldn write written wrong wrote yeah yep yes
yesterday yet youre yours yourself
"""


# The same in German, Spanish, French and Portuguese.
EMPTY += """
aber auch auf aus bei bitte das dass dem den der die ein eine einen fur ich ist kann mit nach nicht
noch nur oder sich sind und von werden wie wir wird zu al como con cuando del el en es esta este
favor hay la las lo los mas para pero por que se si sin todo un una au aux avec ce cette dans de des
du est et il je le les mais ne nous ou pas peux pour qui sont sur tu une da dos em na nao os um uma
"""
