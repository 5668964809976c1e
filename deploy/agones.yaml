# A fleet of arena's servers for the ladder of deploy/ladder.yaml, in a cluster that has Agones.
# Push the image of deploy/game.Dockerfile, name it below, and make two Secrets:
#
#   kubectl create secret generic tandem-pool --from-literal key="$(kubectl exec deploy/tandem-ladder -- /ladder key server)"
#   kubectl create secret generic tandem-allocator --from-file tls.crt --from-file tls.key --from-file ca.crt
#
# The second is a client certificate that the allocator trusts, and the allocator's own authority.
# Then give a mode fleet = "arena", and add this to the modes:
#
#   [[allocators]]
#   url = "https://agones-allocator.agones-system.svc.cluster.local" # a name in its certificate
#   cert = "/allocator/tls.crt"
#   key = "/allocator/tls.key"
#   ca = "/allocator/ca.crt"
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      ports:
        # Players are sent to the first port, and fall back from UDP to TCP there.
        - {name: game, portPolicy: Dynamic, containerPort: 7777, protocol: TCPUDP}
      health: {initialDelaySeconds: 5, periodSeconds: 5, failureThreshold: 3}
      template:
        spec:
          # Longer than --drain, and the report after it.
          terminationGracePeriodSeconds: 630
          containers:
            - name: arena
              image: tandem-arena:latest
              imagePullPolicy: IfNotPresent
              args: [--agones, --ladder, "http://tandem-ladder:8090", --drain, 10m]
              env:
                - name: TANDEM_POOL_LADDER_KEY
                  valueFrom: {secretKeyRef: {name: tandem-pool, key: key}}
                # The image sets these for a server that stands alone.
                - {name: TANDEM_HOST_KEY_FILE, value: ""}
                - {name: TANDEM_HOST_SAVE, value: ""}
                - {name: TANDEM_HOST_RECORD, value: ""}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 512Mi}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: arena
spec:
  fleetName: arena
  policy:
    type: Buffer
    buffer: {bufferSize: 2, minReplicas: 2, maxReplicas: 100}
