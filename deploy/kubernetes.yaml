# Two signal servers that share one NATS. Push the image of deploy/Dockerfile, name
# it below, and route an Ingress with TLS to the tandem-signal Service. Further
# settings, such as TANDEM_SIGNAL_TURN_SECRET, come from the Secret tandem-signal.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tandem-signal
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: tandem-signal}
  template:
    metadata:
      labels: {app: tandem-signal}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      # Longer than preStop and --drain together.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      # The Service's name would otherwise put variables in the command's prefix.
      enableServiceLinks: false
      containers:
        - name: signal
          image: tandem-signal:latest
          imagePullPolicy: IfNotPresent
          env:
            - {name: TANDEM_SIGNAL_NATS, value: "nats://tandem-nats:4222"}
            - {name: TANDEM_SIGNAL_METRICS_LISTEN, value: ":9090"}
            - {name: TANDEM_SIGNAL_LOG_JSON, value: "true"}
            # Narrow this to the network of the ingress controller.
            - {name: TANDEM_SIGNAL_TRUSTED_PROXY, value: "10.0.0.0/8"}
          envFrom:
            - secretRef: {name: tandem-signal, optional: true}
          ports:
            - {name: signal, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # A pod gets new connections until the proxies have heard that it is going, so it
          # must take them for a while. The image has no shell; this needs Kubernetes 1.30.
          lifecycle:
            preStop:
              sleep: {seconds: 10}
          livenessProbe:
            httpGet: {path: /healthz, port: signal}
          readinessProbe:
            httpGet: {path: /readyz, port: signal}
            periodSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: tandem-signal
spec:
  selector: {app: tandem-signal}
  ports:
    - {name: signal, port: 80, targetPort: signal}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tandem-nats
spec:
  serviceName: tandem-nats
  selector:
    matchLabels: {app: tandem-nats}
  template:
    metadata:
      labels: {app: tandem-nats}
    spec:
      containers:
        - name: nats
          image: nats:2
          args: [--jetstream, --store_dir, /data]
          ports:
            - {name: client, containerPort: 4222}
          readinessProbe:
            tcpSocket: {port: client}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: tandem-nats
spec:
  clusterIP: None
  selector: {app: tandem-nats}
  ports:
    - {name: client, port: 4222}
---
# Whoever reaches NATS can change any room.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tandem-nats
spec:
  podSelector:
    matchLabels: {app: tandem-nats}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: tandem-signal}
