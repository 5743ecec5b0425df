package configs_test

import _ "github.com/claimgrid/claimgrid/configs/trust/trusttest" // these tests run the command
