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
aarav abdullah abhishek abigail aditi aditya adriana agathe agnes aidan akash alain alejandra aleksandra alexis alfie
alison allison alvaro alyssa amar amelie ananya andreia andres angelika anjali anke ankit annette annika anthea
antonia antony archie arne arun ashok aurelie axel ayesha barnaby barry beata bernadette bernard bernd bethany
beverley bilal birgit bradley bram brett brigitte brittany bronwen bryan callum cameron carina carly carolina carolyn
carrie caterina cecile celine chantal cheryl chidi christophe christy ciara cindy claude clive cody colin connor conor
corinne courtney curtis damian damien danielle danny dariusz darren davide debbie debra denise derek didier dieter
dirk divya dolores dominic dominique donal dorota duncan dustin edith eileen elaine eleanor elise elke elliot elliott
elodie elsa emeka emilie enrique eoin erica erika erin evelyn ewa fabien fabio farah fatma federica federico femke
florence florian francis francoise fred frederic frederick freya gail gareth gaurav gavin gemma geoffrey georgina
gerald geraldine gerard gerhard gillian glenn gloria gordon graham grzegorz guillaume gunnar gurpreet gustav halina
hamza harold harpreet harriet hayley heidi heike heinz helene helga henk henrik hilary hollie horst howard hussain
ilse imran inge irene isaac isabela ishaan isla jacek jackie jacqueline jaime jake jamie janice janusz jared jaroslaw
jayne jemma jenna jenny jerome jerry jesper jesse jesus jill joanna joanne jodie joel joost jordi josef josephine josh
judy juha julien justine karan kari katharina kathryn kathy katie katja kavita kayla kayleigh kees kerry kerstin
khadija khalid kieran kiran kirsten kirsty krishna kristen kristin kristina lakshmi lasse latoya laure laurent
lawrence leah leanne leonard leonardo lesley leslie lewis lindsay lindsey liz lorenzo lori lorraine louise luigi lydia
lynda lynn lynne magdalena mahesh malcolm malgorzata mandy manfred manish manoj manuela marcel marcin marcus marek
margarida mariam marian marianne marilyn marion markus martine maryam mathew mathieu mathilde mats matthias maureen
maurice meera melanie mette michal miriam mitchell mohammad molly monique mustafa naomi natasha nathalie neha neil
ngozi niamh nicola niels nigel nikhil nils nisha norman odile olivier olu owen paola pascal patrice pauline pawel
philippa phillip pieter pilar pradeep prakash priyanka rachael rainer rajesh rakesh ramesh ramon randy raquel reece
regina rekha renata renate rhys riya roberta robyn rodney rohan rohit roland ronnie rosie ross roy rui russell sachin
sally samira sandeep sandrine sanne sergej shane shannon shaun shawn sheila shirley shreya sian simran siobhan sneha
soren stacey stacy stefania stefano stephane stewart stuart sunil sunita suresh susana susanne suzanne sylvia sylvie
tammy tanya tara tariq terence terry theo theresa thibault thierry tiago tiffany tina tobias toby todd torsten tracey
tracy travis trevor ulrich ulrike usman uwe valerie varun vera veronica veronique vicente vijay vikram vinod vivek
wayne wendy werner willem wojciech wouter xavier yasmin yves yvonne zachary zara zofia
"""
ALL_GIVEN_NAMES = GIVEN_NAMES.union(_LESS_COMMON.split())
"""These count when a column is weighed. Only `GIVEN_NAMES` are searched for in every block."""

TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "sir", "dame", "herr", "frau", "mme"})

_ORGANISATIONS = """ltd limited inc llc llp plc gmbh co company group sons trust fund foundation charity association
society club centre center academy college university institute council services partners holdings team school hospital
clinic surgery library museum primary"""
_PLACES = """st saint sainte san santa sankt street road avenue square park county station lake port fort mount north
south east new"""
NOT_OF_PEOPLE = frozenset(f"{_ORGANISATIONS} {_PLACES}".split())
"""A name with one of these is that of an organisation or a place, even if it was named after somebody."""
