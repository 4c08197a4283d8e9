package mask

// byPhrase knows a field by one word, or by a few written together.
func byPhrase(phrase string) field {
	switch phrase {
	case "email", "mail", "emailaddress", "emailaddresses", "emailaddr", "mailaddress":
		return emailField
	case "firstname", "lastname", "fullname", "surname", "forename", "givenname", "familyname", "middlename",
		"maidenname", "nickname", "realname", "fname", "lname", "cardholder", "accountholder", "nameoncard":
		return nameField
	case "user", "username", "login", "loginname", "screenname", "userhandle":
		return userField
	case "phone", "telephone", "tel", "tn", "msisdn", "callerid", "phonenumber", "cellphone", "mobilephone", "whatsapp":
		return phoneField
	case "contact", "sip", "sipuri", "sipaddress":
		return contactField
	case "card", "cardnumber", "creditcard", "debitcard", "ccnumber", "ccnum", "ccn", "pan":
		return cardField
	case "street", "streetname", "streetaddress", "addressline", "housenumber", "zip", "zipcode", "postcode", "postalcode", "pobox":
		return addressField
	case "lat", "latitude", "lng", "lon", "longitude", "latlng", "latlon", "latlong", "coordinates", "coords", "geo", "geolocation", "gps":
		return geoField
	case "location", "position", "long":
		return placeField
	case "dob", "birthdate", "birthday", "dateofbirth", "birthyear", "yearofbirth", "born", "bornon", "bornat":
		return birthField
	case "ssn", "socialsecurity", "nationalid", "governmentid", "govid", "taxid", "taxnumber", "taxpayerid", "tin", "itin", "nino",
		"nationalinsurance", "socialinsurance", "passport", "passportid", "driverlicense", "driverslicense", "driverlicence",
		"driverslicence", "drivinglicence", "drivinglicense", "voterid", "aadhaar", "cpf", "nhsnumber",
		"idnumber", "identitynumber", "personalnumber", "licensenumber", "licencenumber", "insurancenumber", "curp", "dni", "pesel":
		return governmentField
	case "iban", "bban", "bankaccount", "accountnumber", "accountno", "routingnumber", "sortcode", "bsb", "clabe":
		return bankField
	case "cvv", "cvc", "csc", "cardcode", "securitycode", "cardverification":
		return codeField
	case "diagnosis", "diagnoses", "diagnosiscode", "medication", "prescription", "allergy", "allergies", "symptom", "disability",
		"bloodtype", "bloodgroup", "medical", "medicalrecord", "medicalhistory", "medicalcondition", "healthcondition", "healthrecord",
		"mrn", "icd", "icdcode", "pregnant", "insuranceid":
		return healthField
	case "publickeytoken":
		return identifier
	case "secret", "cookie", "authorization", "pin", "otp", "pwd":
		return tokenField
	case "password", "passwd", "passphrase", "passcode", "passwordhash", "credential", "apikey", "secretkey", "privatekey", "accesskey",
		"accesstoken", "refreshtoken", "authtoken", "sessiontoken", "idtoken", "apitoken", "clientsecret", "securityanswer",
		"dbpass", "smtppass", "encryptionkey", "signingkey", "masterkey", "recoverycode", "recoverycodes", "backupcode", "backupcodes":
		return credentialField
	}
	return plain
}

const (
	wholePhoneNames   = " did ani dnis cli btn fax mobile cell "
	phoneNumberOwners = " fax sms mobile cell did dialed dialled dialable caller contact destination originating ported "
	numberWords       = " number numbers num no nr "
	identifierOwners  = " order invoice tracking serial part model reference ref build version sequence ticket transaction "
	identifierWords   = " id ids uuid guid sku imei mac trace span sha etag digest checksum upc ean isbn "
	// neutralWords leave a name's meaning as it was before them.
	neutralWords = " value values text string str raw list line lines e formatted normalized primary secondary home work "
	// wrapperNames hold a value for the field round them, or for the name beside them.
	wrapperNames = " value Value values Values stringValue S N "
	// labelNames have a field's name as their value.
	labelNames = " name Name key Key field attribute type system "
	// describingWords make a field one about the value, and not the value.
	describingWords = " type types kind status state format count total length len size limit enabled disabled verified confirmed" +
		" valid required allowed visible flag mode method provider carrier source label template subject policy pattern regex" +
		" at time date timestamp updated created changed expires expiry ttl timeout version brand network scheme country" +
		" error errors field fields column path file url endpoint prefix domain preference preferences consent sent model" +
		" strength attempts reset service settings config ms "
	machineWords = " ip ipv mac remote local server client host peer listen bind proxy gateway network net node pod public private" +
		" source src dest destination dst base memory contract wallet web hardware hw socket inet broadcast http grpc "
	pagingWords = " page next continuation cursor sync pagination idempotency "
	nameParts   = " first last full given family middle maiden nick legal real preferred billing shipping holder contact "
	people      = " customer person people employee patient member author committer owner sender recipient buyer payer payee guest" +
		" passenger driver student applicant candidate subscriber assignee reporter manager spouse parent child mother father" +
		" beneficiary caller client profile billing shipping attendee doctor by "
	things = " company companies business organization organisation org merchant vendor supplier brand store shop bank employer" +
		" product item plan category categories tag label project repo repository team group role service app application" +
		" metadata container volume port env job step workflow file package database table column queue topic event" +
		" country city region browser os device tool function model "
	businessWords = " inc llc ltd limited corp corporation co company gmbh ag plc llp sa bv group holdings bank labs systems" +
		" technologies solutions services software industries partners university hospital foundation store shop cafe "
	// jobWords are in the names of jobs and steps, which have capitals as people's do.
	jobWords = " build test tests check checks lint deploy release publish install run setup set update upload download scan" +
		" validate create main ci docs documentation report request integration security "
	// emptyValues stand where a value would, and say nothing of anybody.
	emptyValues = " null nil none undefined true false yes no n/a na unknown string str number int boolean bool any required optional read write "

	phoneWords = " phone phones telephone tel ph mobile mob cell cellphone call called calling caller callback fax sms" +
		" dial dialed dialled reach contact whatsapp whats hotline landline voicemail office desk msisdn" +
		" telefon telefono telefone telefoon telefonnummer rufnummer rufen ruf anruf anrufen erreichbar handy handynummer mobil" +
		" appelez appeler appelle joindre portable llame llama llamar celular cellulare chiama chiamami chiamare ligue ligar bel bellen tlf "
	// foreignPhoneWords are looked for as parts, since they are not all ASCII, or stand among no spaces.
	foreignPhoneWords = "téléphone numéro rückruf teléfono móvil lláma telemóvel елефон тел. звон 電話 电话 手机 手機 携帯 전화 휴대폰 هاتف फ़ोन फोन"
	// countedPhoneWords also stand by counts and sizes, so they tell only of what cannot be one.
	countedPhoneWords = " calls text texts ring "
	units             = " b kb mb gb kib mib byte bytes bits ns us ms sec seconds times rows lines items ops "
	// vaguePhoneWords have other uses too, so they tell only of digits that are grouped.
	vaguePhoneWords = " number numbers answer answers answered answering message messages messaging texted texting phoned rang "
	cardWords       = " card cards cc ccn credit debit visa mastercard amex maestro discover diners jcb unionpay pan "
	ssnWords        = " ssn ssns social itin taxpayer "
	systemUsers     = " root git nobody daemon postgres runner www-data "
	// machineNumbers announce digits that are nobody's.
	machineNumbers = " imei id sku order invoice serial tracking trace pid "
	versionWords   = " v ver version versions build release rev revision section "
	// packageWords open the lines in which four small numbers are a version.
	packageWords = " version install installing installed download downloading downloaded fetching requirement collecting" +
		" unpacking upgrading bump gem nuget package "
	addressWords = " from to at by for via ip addr address host client remote "
	fileEndings  = " png jpg jpeg gif svg webp ico js mjs cjs jsx ts tsx css json yaml yml toml txt html go tgz gz lock patch" +
		" service socket timer mount slice scope target "
)
