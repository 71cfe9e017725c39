"""What every world shares: the contract, verdicts, rewards, packs and the episode."""
