"""Common given names. Most columns of people hold a good share of these, and columns of things hardly any."""

_NAMES = """
aaron abdul adam adrian agnieszka ahmed ahmet aisha alan albert alberto alejandro alessandro alex alexander alexandra
ali alice alicia amanda amelia amina amir amit amy ana anders andre andrea andreas andrew andrzej angela anil anita
anja ann anna anne anthony antoine antonio arjun arthur ashley astrid ayse barbara beatriz ben benjamin beth betty
bjorn bob brandon brenda brian bruce bruno camila camille carl carla carlos carmen carol caroline catherine charles
charlie charlotte chen chiara chloe chris christian christina christine christopher claire clara claudia craig
cristina cynthia dan daniel daniela dave david deborah deepak dennis diana diane diego dmitri donald donna dorothy
douglas dylan eduardo edward elena elif elisabeth elizabeth ella ellen emily emma eric erik ethan eva eve fatima felix
fernando fiona francesca francesco francisco francois frank gabriel gabriela gary george giovanni giulia giuseppe
grace greg gregory hana hannah hans harry hassan heather helen helena henry hiroshi hugo ian ibrahim ines ingrid irina
isabel isabella isabelle ivan jack jacob jacques james jan jane janet jason javier jean jeff jeffrey jennifer jens
jeremy jessica jim joan joao joe johan johanna john jonas jonathan jorge jose joseph joshua joyce juan judith julia
julian julie jurgen justin karen karin karl katarzyna kate katherine kathleen keith kelly ken kenji kenneth kevin kim
kimberly klaus krzysztof kwame kyle larry lars laura lauren layla lea lena leo leon li liam linda lisa louis luca
lucas lucia lucy luis lukas luke manuel marc marco margaret maria marie mario mark marta martha martin mary mateo matt
matteo matthew max megan mehmet mei melissa mia michael michel michelle miguel mike mohamed mohammed monica monika
muhammad nadia nancy natalia natalie nathan nicholas nick nicolas nicole nina noah nora olga oliver olivia omar oscar
pablo pamela paolo patricia patrick paul paula pedro peter petra philip philippe pierre piotr pooja priya rachel
rafael rahul raj ravi raymond rebecca ricardo richard rita robert roberto roger ronald rosa ruth ryan sabine sam
samantha samuel sandra sanjay sara sarah scott sean sebastian sergei sergio sharon silvia simon sofia sophia sophie
stefan stephanie stephen steve steven susan sven tatiana teresa thomas tim timothy tom tomas tomasz tony tyler ursula
valentina vanessa victor victoria vincent vladimir walter wei william wolfgang yuki yusuf zainab zoe
"""
GIVEN_NAMES = frozenset(_NAMES.split())

_LESS_COMMON = """
agathe agnes aleksandra alain alison alvaro amelie andreia angelika anke annika antonia arne aurelie axel barry beata
bernard bernd birgit bram brigitte bronwen carina carolina caterina cecile celine chantal christophe claude colin
corinne dariusz darren davide denise derek didier dieter dirk dolores dominique dorota edith elaine eleanor elise elke
elodie elsa emilie enrique erika ewa fabien fabio federica federico femke florence florian francoise frederic gareth
gavin geoffrey gerard gerhard gillian gordon graham grzegorz guillaume gunnar gustav halina heike heinz helene helga
henk henrik hilary horst ilse inge isabela jacek jaime jamie janusz jaroslaw jerome jesper jesus jill joanna joanne
joost jordi josef juha julien kari katharina katja kees kerstin kirsten lasse latoya laure laurent leonardo lorenzo
luigi magdalena malcolm malgorzata manfred manuela marcel marcin marek margarida marianne marion markus martine
mathieu mathilde mats matthias maurice mette michal miriam monique nathalie neil niels nigel nils odile olivier paola
pascal pauline pawel pieter pilar rainer ramon raquel regina renata renate roberta roland rui sandrine sanne sergej
siobhan soren stefania stefano stephane stuart susana susanne suzanne sylvia sylvie theo thibault thierry tiago tobias
torsten trevor ulrich ulrike uwe valerie vera veronica veronique vicente werner willem wojciech wouter xavier yves
yvonne zofia
"""
ALL_GIVEN_NAMES = GIVEN_NAMES.union(_LESS_COMMON.split())
"""These count when a column is weighed. Only `GIVEN_NAMES` are searched for in every block."""

TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "sir", "dame", "herr", "frau", "mme"})
