package configs_test

import _ "github.com/claimgrid/claimgrid/internal/trust/trusttest" // these tests run the command
