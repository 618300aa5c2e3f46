"""heatsim beside other solvers, on the same problems. scripts/peers.sh installs them and runs this."""
