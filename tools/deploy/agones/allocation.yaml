# Takes one ready server from the fleet. The answer's status holds the address and the port for its players, and in
# metadata.annotations, as agones.dev/sdk-sheaf-public-key, the key that their join tokens must name.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: sheaf
