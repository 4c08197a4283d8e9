package mask

import "strings"

func (sc *scanner) isCard(num *numeral) bool {
	start, end := num.groups[0].end-num.groups[0].digits, num.groups[num.n-1].end
	if num.n > 1 && (!num.joinedBy(" -.") || num.groups[0].digits < 4 || num.plus && num.groups[num.n-1].total <= 15) {
		return false
	}
	digits := only(sc.s[start:end], isDigit)
	if !luhn(digits) || strings.Trim(digits, "0") == "" || num.plus && len(digits) <= 15 && !issued(digits) {
		return false
	}
	grouped := num.has(0, 4, 4, 4, 4) || num.has(0, 4, 6, 5) || num.has(0, 4, 6, 4) || num.has(0, 4, 4, 4, 4, 3) || num.has(0, 4, 4, 4, 3)
	return (grouped || issued(digits) || sc.hasWordNear(cardWords, start, end)) && !listed(" imei id sku ", sc.wordBefore(start))
}

func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = 2*d%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0
}

// issuers holds the ranges of first digits, and the lengths, that card schemes use.
var issuers = [...]struct {
	from, to    string
	least, most int
}{
	{"4", "4", 13, 13}, {"4", "4", 16, 16}, {"4", "4", 19, 19}, // Visa
	{"51", "55", 16, 16}, {"2221", "2720", 16, 16}, // Mastercard
	{"34", "34", 15, 15}, {"37", "37", 15, 15}, // American Express
	{"6011", "6011", 16, 19}, {"644", "659", 16, 19}, // Discover
	{"300", "305", 14, 14}, {"36", "36", 14, 14}, {"38", "39", 14, 14}, {"36", "36", 16, 16}, // Diners Club
	{"35", "35", 16, 16}, {"2131", "2131", 15, 15}, {"1800", "1800", 15, 15}, // JCB
	{"62", "62", 16, 19}, {"2200", "2204", 16, 16}, {"60", "60", 16, 16}, // UnionPay, Mir, RuPay
	{"5018", "5018", 12, 19}, {"5020", "5020", 12, 19}, {"5038", "5038", 12, 19}, {"5893", "5893", 12, 19}, // Maestro
	{"6304", "6304", 12, 19}, {"6759", "6759", 12, 19}, {"6761", "6763", 12, 19},
}

func issued(digits string) bool {
	for _, r := range &issuers {
		if lead := digits[:len(r.from)]; lead >= r.from && lead <= r.to && len(digits) >= r.least && len(digits) <= r.most {
			return true
		}
	}
	return false
}

// ibanLengths has each country's code and the length of its numbers.
const ibanLengths = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18 DO28 EE20 EG29 " +
	"ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 " +
	"LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 " +
	"SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30"

// iban masks the account number at i, if it has its country's length, and
// either its check digits are right or it is called one.
func (sc *scanner) iban(i int) int {
	s := sc.s
	if !isLetter(s[i+1]) {
		return 0
	}
	country := strings.Index(ibanLengths, string([]byte{s[i] &^ 0x20, s[i+1] &^ 0x20}))
	if country < 0 {
		return 0
	}
	length := int(ibanLengths[country+2]-'0')*10 + int(ibanLengths[country+3]-'0')
	end := i
	for range length {
		if oneOf(at(s, end), " -") {
			end++
		}
		if !isAlnum(at(s, end)) {
			return 0
		}
		end++
	}
	if isAlnum(at(s, end)) || !mod97(only(s[i+4:end]+s[i:i+4], isAlnum)) && !sc.hasWordNear(" iban ", i, end) {
		return 0
	}
	return sc.add(i, end, removed(bankField))
}

func mod97(s string) bool {
	rest := 0
	for i := range len(s) {
		if isDigit(s[i]) {
			rest = (rest*10 + int(s[i]-'0')) % 97
		} else {
			rest = (rest*100 + int((s[i]|0x20)-'a') + 10) % 97
		}
	}
	return rest == 1
}
