package mask

import (
	"slices"
	"testing"
)

func TestOnlySecretLookingValuesAreLearned(t *testing.T) {
	const env = "\ufeffDB_PASSWORD=Summer2026!x\r\nexport API_KEY='q7ZkL2xWv9RtB4nM'\nPORT=8080\nPOSTGRES_PASSWORD=postgres\n" +
		"DATABASE_URL=postgres://app:postgres@db/shop\nCACHE_URL=redis://app:Zx81kQp02mWe@cache\n" +
		"JWT_SECRET=dev-secret-2024\nNEXT_PUBLIC_KEY=pk9ZkL2xWv9RtB4\nTOKEN_FILE=./token2.txt\n"
	got := Learn([]string{env}, []string{"JWT_SECRET=dev-secret-2024\n"})
	if want := []string{"Summer2026!x", "Zx81kQp02mWe", "q7ZkL2xWv9RtB4nM"}; !slices.Equal(got, want) {
		t.Errorf("learned %q, want %q", got, want)
	}
}
